"""Columns and arrays, beyond transitions and rewards, that would change the problem if they were ignored."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from fractions import Fraction
from typing import Any

from rsverify.arithmetic.exact import Exact, exact_text, rational
from rsverify.errors import InputError, notify
from rsverify.mdp.build import Start
from rsverify.mdp.sheet import plain_heading

COSTS = ("cost", "costs")
DONE = ("dones", "isdone", "terminated", "isterminated", "terminates", "termination", "terminations")
"""Other names for `done`."""

_KINDS = {
    "discount": r".*(discount|gamma|\N{GREEK SMALL LETTER GAMMA}).*|disc",
    "terminal reward": r"(terminal|final|salvage)(reward|value|cost)s?",
    "going on": r"(is)?no[nt](done|terminal|terminat|truncat|absorbing).*|continues?|(is)?alive",
    "ending": r".*(done|terminal|terminat|truncat|absorbing).*|(is)?(final|goal|end)(state)?s?|timeouts?"
    r"|(is)?(episode(end|ended|over)s?|endof(the)?episode|ends?episode|ended|finished|gameover)",
    "payment": r".*(cost|reward|penalt).*|loss(es)?|payoffs?|utility",
    "start": r"(is)?(start|init).*|isd|[psd]0|mu0?|rho0",
    "availability": r".*mask|(is)?(available|allowed|feasible|valid|legal)(actions?)?|[sa]indices",
    "step": r"steps?|time(step)?|stage|period|epoch|[th]",
}
_ADVICE = {
    "terminal reward": "move them to a file of their own, for --terminal",
    "ending": "mark the transitions that end the episode in a table's column named done, or lead them to a "
    "state that stays where it is with reward 0",
    "going on": "give its opposite as a table's column named done",
    "payment": "combine all payments into one reward, or into one cost",
    "start": "give the start with --start",
    "availability": "leave out the rows of missing actions, or in arrays give them the reward -inf",
    "step": "name it step and count from 0 in a table, or use a layout that begins with H for arrays",
}
_FLAGS = {
    **dict.fromkeys(("true", "t", "yes", "y"), True),
    **dict.fromkeys(("false", "f", "no", "n", ""), False),
}


def changes_problem(name: str) -> bool:
    return _kind(name) is not None


def check_extras(
    extras: Mapping[str, Iterable[Any]], noun: str, *, start: Start | None, discount: Exact | None
) -> None:
    """Refuse each of `extras` unless its values change nothing, or the caller's own options stand for it."""
    for name, cells in extras.items():
        kind, values = _kind(name), list(dict.fromkeys(cells))
        if kind == "discount":
            check_discount(f"the {noun} {name}", values, discount)
        elif kind is None or _is_harmless(kind, values, start):
            notify(f"ignored the {noun} {name}")
        else:
            raise InputError(
                f"the {noun} {name} would change the problem, and is not read; {_ADVICE[kind]}. "
                "If it has no bearing on the problem, remove it"
            )


def check_discount(holder: str, values: Iterable[Any], asked: Exact | None) -> None:
    """A model holds no discount, so a stated one must be 1, or be the one that the caller will solve with."""
    stated = {_number(value) for value in values if value is not None and str(value)} or {Fraction(1)}
    factor = stated.pop()
    if stated or factor is None:
        raise InputError(
            f"{holder} is not one number, and only one discount for the whole MDP is supported; "
            "remove it, and pass --discount to solve or evaluate"
        )
    if factor == 1 or (asked is not None and factor == rational(asked, "the discount")):
        return
    text = exact_text(factor)
    if asked is not None:
        raise InputError(f"{holder} gives the discount {text}, but {asked} was asked for; make them agree")
    raise InputError(
        f"{holder} gives the discount {text}, which an MDP does not hold. Pass --discount {text} to solve or "
        "evaluate (in Python, discount= to both load_mdp and solve), or remove it to work without a discount"
    )


def flag(cell: Any) -> bool:
    """A truth value as Python, R, Julia or a spreadsheet writes it. An empty cell is false."""
    truth = _truth(cell)
    if truth is None:
        raise InputError(f"{cell!r} is neither true nor false; write true, false, 1 or 0")
    return truth


def mention_costs(noun: str) -> None:
    notify(f"the {noun} of costs is read as negative rewards, so values are negated and beta < 0 avoids risk")


def _kind(name: str) -> str | None:
    plain = plain_heading(name)
    return next((kind for kind, pattern in _KINDS.items() if re.fullmatch(pattern, plain)), None)


def _is_harmless(kind: str, values: list[Any], start: Start | None) -> bool:
    if kind == "start":
        return start is not None
    if kind == "step":
        return len(values) <= 1
    return all(_truth(value) is (kind in ("availability", "going on")) for value in values)


def _truth(cell: Any) -> bool | None:
    text = "" if cell is None else str(cell).strip().lower()
    if text in _FLAGS:
        return _FLAGS[text]
    return bool(number) if (number := _number(text)) in (0, 1) else None


def _number(value: Any) -> Fraction | None:
    with suppress(InputError):
        text = str(value).replace(",", ".")
        return rational(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    return None
