"""Python that may treat symbols and numbers differently without the symbols' knowing. It is not traced."""

import dis
import sys
from functools import cache
from itertools import pairwise
from traceback import walk_stack
from types import CodeType, FrameType

from rsverify.claims.symbols import is_ours

_LIBRARIES = {*sys.stdlib_module_names, "sympy", "mpmath"}
"""They test types for their own ends. A symbol that is handed to them notices, and refuses."""
_TELLTALES = {"type", "id", "hasattr", "getattr", "dir", "vars"}
_MUTATORS = {"append", "extend", "insert", "add", "update", "setdefault", "pop", "remove", "next", "setattr"}
_STORES = {"STORE_GLOBAL", "STORE_ATTR", "STORE_SUBSCR", "DELETE_SUBSCR"}


def hazard_in(frame: FrameType, *, is_repeated: bool) -> str:
    """Why the code cannot be trusted on symbols. Numbers run repeated code many times, and symbols once."""
    if is_ours(frame) or frame.f_globals.get("__name__", "").partition(".")[0] in _LIBRARIES:
        return ""
    return _hazard(frame.f_code) or (_effect(frame.f_code) if is_repeated else "")


def imports_under_way(frame: FrameType) -> int:
    """What runs while a module is imported has no symbol to treat differently."""
    return sum(caller.f_code.co_name == "_find_and_load" for caller, _ in walk_stack(frame))


@cache
def _hazard(code: CodeType) -> str:
    named = {step.argval for step in dis.get_instructions(code) if step.opname == "LOAD_GLOBAL"}
    if telltales := _TELLTALES & named:
        return f"{code.co_name} calls {min(telltales)}(), which tells symbols from numbers"
    operations = pairwise(instruction.opname for instruction in dis.get_instructions(code))
    catches = any(first == "PUSH_EXC_INFO" and then != "WITH_EXCEPT_START" for first, then in operations)
    if catches or "suppress" in code.co_names:
        return f"{code.co_name} catches errors, and symbols do not raise the ones that numbers do"
    return ""


@cache
def _effect(code: CodeType) -> str:
    stores = (
        step.opname in _STORES or (step.opname == "STORE_DEREF" and step.argval in code.co_freevars)
        for step in dis.get_instructions(code)
    )
    # A constructor only fills in its own new object.
    if code.co_name not in ("__init__", "__post_init__") and (any(stores) or _MUTATORS & set(code.co_names)):
        return f"{code.co_name} changes something each time that a sum or a mean calls it"
    return ""
