"""Programs are written against these names, members, defaults and flags, so a change must be deliberate."""

import ast
import dataclasses
import enum
import importlib
import inspect
import pkgutil
import re
from pathlib import Path

import click

import rsverify
from rsverify.cli import main
from tests.manual import PAGES, ROOT, blocks

LIST = Path(__file__).with_name("public_names.txt")
INTERNAL = {"cli", "evidence", "exposition", "terms", "kernel", "provers", "coq", "deduction"}
MODULES = ["rechecking", "errors", "mdp.instances", "mdp.strategies", "agents.rules"]


def public_values():
    packages = [found.name for found in pkgutil.iter_modules(rsverify.__path__) if found.ispkg]
    for path in sorted({*packages, *MODULES} - INTERNAL):
        module = importlib.import_module(f"rsverify.{path}")
        yield from ((f"{module.__name__}.{name}", getattr(module, name)) for name in module.__all__)


def commands():
    context = click.Context(main)
    return {name: main.get_command(context, name) for name in main.list_commands(context)}


def listing():
    lines = [f"rsverify.{name}" for name in rsverify.__all__]
    for name, value in public_values():
        lines.append(f"{name}{arguments(value)}")
        lines += [f"{name}.{member}" for member in members(value)]
    for name, command in commands().items():
        lines += [f"rsverify {name} {option(each.to_info_dict())}" for each in command.params]
    return lines


def arguments(value):
    """With their defaults, and without annotations. For a dataclass, those of its constructor."""
    if not (inspect.isfunction(value) or (inspect.isclass(value) and dataclasses.is_dataclass(value))):
        return ""
    bare = [each.replace(annotation=each.empty) for each in inspect.signature(value).parameters.values()]
    return re.sub(r" at 0x\w+", "", str(inspect.Signature(bare)))


def members(value):
    if not inspect.isclass(value):
        return []
    values = {each.name: f" = {each.value!r}" for each in value} if issubclass(value, enum.Enum) else {}
    own = [kind for kind in reversed(value.__mro__) if kind.__module__.startswith("rsverify")]
    found = {name: arguments(member) for kind in own for name, member in vars(kind).items()} | values
    fields = getattr(value, "__dataclass_fields__", {}).keys() & inspect.signature(value.__init__).parameters
    return [f"{name}{found[name]}" for name in sorted(found.keys() - fields) if not name.startswith("_")]


def option(info):
    choices = "|".join(info["type"].get("choices", ()))
    default = (
        info["default"]
        if isinstance(info["default"], str | int | float) and not info.get("is_flag")
        else None
    )
    return " ".join(filter(None, [*info["opts"], choices, default is not None and f"(default {default})"]))


def test_the_public_names_are_the_listed_ones():
    assert listing() == LIST.read_text().splitlines(), "to accept it: python -m tests.test_public_names"


def test_the_manual_has_every_public_name_and_flag():
    texts = [page.read_text() for page in PAGES]
    code = [block.code for page in PAGES for block in blocks(page) if block.language in ("python", "sh")]
    code += [span for text in texts for span in re.findall(r"`([^`]+)`", re.sub(r"(?s)```.*?```", "", text))]
    words = set(re.findall(r"--[\w-]+|\w+", " ".join(code)))
    names = {name.rpartition(".")[2] for name, _ in public_values()}
    flags = {flag for command in commands().values() for each in command.params for flag in each.opts}
    assert sorted({*names, *(flag for flag in flags if flag.startswith("--"))} - words) == []


def test_the_examples_and_the_manual_import_only_public_names():
    sources = [path.read_text() for path in (ROOT / "examples").glob("*.py")]
    sources += [block.code for page in PAGES for block in blocks(page) if block.language == "python"]
    imported = {
        f"{node.module}.{alias.name}"
        for source in sources
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.ImportFrom) and node.module.startswith("rsverify")
        for alias in node.names
    }
    public = {*dict(public_values()), *(f"rsverify.{name}" for name in rsverify.__all__)}
    assert sorted(imported - public) == []


if __name__ == "__main__":
    LIST.write_text("\n".join(listing()) + "\n")
