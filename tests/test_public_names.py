"""Programs are written against these names and flags, so any change to the list must be deliberate."""

import importlib
import inspect
import pkgutil
from pathlib import Path

import click

import rsverify
from rsverify.cli import main

LIST = Path(__file__).with_name("public_names.txt")
INTERNAL = {"cli", "evidence", "terms", "kernel", "provers"}
MODULES = ["rechecking", "errors", "mdp.instances", "mdp.strategies", "agents.rules"]


def public_names():
    packages = [found.name for found in pkgutil.iter_modules(rsverify.__path__) if found.ispkg]
    lines = [f"rsverify.{name}" for name in rsverify.__all__]
    for path in sorted({*packages, *MODULES} - INTERNAL):
        module = importlib.import_module(f"rsverify.{path}")
        lines += [f"rsverify.{path}.{name}{arguments(getattr(module, name))}" for name in module.__all__]
    context = click.Context(main)
    for name in main.list_commands(context):
        flags = (flag for option in main.get_command(context, name).params for flag in option.opts)
        lines.append(f"rsverify {name} {' '.join(flags)}")
    return lines


def arguments(value):
    if not inspect.isfunction(value):
        return ""
    bare = [
        each.replace(annotation=each.empty, default=each.empty)
        for each in inspect.signature(value).parameters.values()
    ]
    return str(inspect.Signature(bare))


def test_the_public_names_are_the_listed_ones():
    assert public_names() == LIST.read_text().splitlines(), (
        "to add one, run: python -m tests.test_public_names"
    )


if __name__ == "__main__":
    LIST.write_text("\n".join(public_names()) + "\n")
