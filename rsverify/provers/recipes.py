"""Read hypotheses as a recipe: an order of the unknowns, and what bounds each given those before it."""

import itertools
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from rsverify.provers.quick_values import Compiler, Layer
from rsverify.terms.building import substituted
from rsverify.terms.term import Term, number, variable

_ZERO, _ONE = number(0), number(1)


@dataclass(frozen=True)
class Condition:
    """A comparison that holds at each choice of indices within the layers."""

    layers: tuple[Layer, ...]
    comparison: Term

    @cached_property
    def indices(self) -> list[str]:
        return [layer[0] for layer in self.layers if not isinstance(layer, Term)]

    @cached_property
    def names(self) -> list[str]:
        terms = [x for layer in self.layers for x in ([layer] if isinstance(layer, Term) else layer[1:])]
        return [x for term in (*terms, self.comparison) for x in names_in(term) if x not in self.indices]

    @cached_property
    def terms(self) -> dict[str, set[Term]]:
        """For each function, its calls outside sums."""
        return {name: {*_outside_sums(self.comparison, name)} for name in self.names if name.endswith("()")}

    @cached_property
    def has_sum(self) -> bool:
        return any(part.binds for part in self.comparison.parts())


def names_in(term: Term) -> list[str]:
    """Its free variables and its functions, the latter with brackets, in the order in which they are met."""
    parts = (x for x in term.parts() if x.op == "call" or (x.op == "var" and x.args[0] in term.variables))
    return list(dict.fromkeys(map(_name, parts)))


def _name(unknown: Term) -> str:
    return unknown.args[0] + "()" * (unknown.op == "call")


def conditions(proposition: Term, layers: tuple[Layer, ...] = ()) -> Iterator[Condition]:
    """Bounds by a minimum or a maximum, and on an absolute value, are taken apart."""
    op, args = proposition.op, proposition.args
    if op == "and":
        for part in args:
            yield from conditions(part, layers)
    elif op == "each":
        # No name of a statement has a space, so this index hides no other name.
        index = f"index {len(layers)}"
        body = substituted(args[1], {args[0].args[0]: variable(index)})
        yield from conditions(body, (*layers, (index, args[2], args[3])))
    elif op == "implies":
        yield from conditions(args[1], (*layers, args[0]))
    elif op in ("le", "lt") and args[0].op in ("abs", "max"):
        for side in args[0].args if args[0].op == "max" else (*args[0].args, Term("neg", *args[0].args)):
            yield from conditions(Term(op, side, args[1]), layers)
    elif op in ("le", "lt") and args[1].op == "min":
        for side in args[1].args:
            yield from conditions(Term(op, args[0], side), layers)
    elif op in ("le", "lt", "eq", "whole"):
        yield Condition(layers, proposition)


def _line(term: Term, x: Term) -> tuple[Term, Term] | None:
    """The slope and the intercept, if the term is written as linear in x."""
    if term is x or x not in term.parts():
        return (_ONE, _ZERO) if term is x else (_ZERO, term)
    inside = [place for place, part in enumerate(term.args) if isinstance(part, Term) and x in part.parts()]
    places = {"add": inside, "neg": [0], "mul": inside[:1], "div": [0], "sum": [1]}
    if inside != places.get(term.op):
        return None
    halves = [[_ZERO if term.op == "add" else part for part in term.args], list(term.args)]
    for place in inside:
        if (line := _line(term.args[place], x)) is None:
            return None
        halves[0][place], halves[1][place] = line
    return Term(term.op, *halves[0]), Term(term.op, *halves[1])


def _outside_sums(term: Term, name: str) -> list[Term]:
    if term.op == "call" and _name(term) == name:
        return [term]
    parts = () if term.binds else (x for x in term.args if isinstance(x, Term))
    return [call for part in parts for call in _outside_sums(part, name)]


def _position(term: Term) -> float:
    """Roughly where an argument lies, so that f(i + 1) comes after f(i), and f(n) after f(1)."""
    if term.op in ("add", "neg"):
        return sum(map(_position, term.args)) * (1 if term.op == "add" else -1)
    return float(term.args[0]) if term.op == "num" else 1000.0


class Rule(NamedTuple):
    """`rows` gives a slope and an intercept, or the one value, of what must be at least 0, or above, or 0."""

    op: str
    rows: Callable[..., list[tuple]]


@dataclass
class Unknown:
    """A variable or a function. A line or a curve bounds one value, and a total binds several at once."""

    is_whole: bool = False
    lines: list[Rule] = field(default_factory=list)
    curves: list[Rule] = field(default_factory=list)
    totals: list[tuple[Rule, Callable[..., list[tuple]]]] = field(default_factory=list)
    """Each with the function that lists the indices at which it is to hold."""


class Plan(NamedTuple):
    order: tuple[str, ...]
    backwards: frozenset[str]
    """The sequences that are built from their last term."""

    @property
    def bounds(self) -> list[str]:
        """The variables that are chosen after a function."""
        later = itertools.dropwhile(lambda name: not name.endswith("()"), self.order)
        return [name for name in later if not name.endswith("()")]


def recursive(known: Sequence[Condition]) -> list[str]:
    """The functions of which some condition speaks twice."""
    calls = (x for c in known for x in c.comparison.parts() if x.op == "call" and c.terms[_name(x)] - {x})
    return sorted({_name(call) for call in calls})


def drawn_plan(
    names: Sequence[str], known: Sequence[Condition], recursions: Sequence[str], generator: random.Random
) -> Plan:
    """Whole numbers, reals, weights, other functions, what is defined by those, and reals that bound them.

    Any of these preferences may be the wrong one, so each is sometimes dropped.
    """

    def mostly() -> bool:
        return generator.random() < 0.85

    stages = {name: 3 + (name in recursions and mostly()) if name.endswith("()") else 1 for name in names}
    waits, anchored = generator.choice((0, 0.5, 1)), set()
    for condition in known:
        op, called = condition.comparison.op, condition.terms
        if op == "eq" and len(called) == 1 and condition.has_sum and not condition.terms[min(called)]:
            stages[min(called)] = 2
        for side in condition.comparison.args:
            if side.op == "call" and op == "eq" and len(called) > 1 and mostly():
                stages[_name(side)] = 4
            elif side.op == "call" and not condition.layers and side.variables:
                anchored.add(_name(side))
            elif side.op == "var" and op == "whole" and not condition.layers:
                stages[side.args[0]] = 0
            elif side.op == "var" and called and condition.has_sum and stages.get(side.args[0]) and mostly():
                stages[side.args[0]] = 5
        for name in condition.names if called and not called.keys() & {*recursions} else ():
            if stages[name] == 1 and generator.random() < waits:
                stages[name] = 5
    listed = generator.sample(names, len(names)) if generator.random() < 0.5 else names
    backwards = frozenset(name for name in recursions if (name in anchored) == mostly())
    return Plan(tuple(sorted(listed, key=stages.__getitem__)), backwards)


def recipe(plan: Plan, known: Sequence[Condition], compiler: Compiler) -> dict[str, Unknown]:
    """Each condition is left to the last of its unknowns."""
    unknowns = {name: Unknown() for name in plan.order}
    for condition in known:
        if not condition.names:
            continue
        name, comparison = max(condition.names, key=plan.order.index), condition.comparison
        if comparison.op == "whole":
            unknowns[name].is_whole |= comparison.args[0].op in ("var", "call")
            continue
        room = Term("add", comparison.args[1], Term("neg", comparison.args[0]))
        if targets := _outside_sums(room, name) if name.endswith("()") else [variable(name)]:
            pick = min if name in plan.backwards else max
            target = pick(targets, key=lambda call: [*map(_position, call.args[1:])])
            line = _line(room, target)
            rule = Rule(comparison.op, compiler.rows(line or [room], *_matched(target, condition)))
            (unknowns[name].lines if line else unknowns[name].curves).append(rule)
        else:
            fixed = [(index, place, _ZERO) for place, index in enumerate(condition.indices)]
            rule = Rule(comparison.op, compiler.rows([room], condition.layers, fixed))
            indices = compiler.rows([*map(variable, condition.indices), _ZERO], condition.layers)
            unknowns[name].totals.append((rule, indices))
    for unknown in unknowns.values():
        unknown.totals.sort(key=lambda total: total[0].op != "eq")
    return unknowns


def _matched(target: Term, condition: Condition) -> tuple[list[Layer], list[tuple[str, int, Term]]]:
    """The layers and the fixed indices under which the target is the value that is being chosen."""
    layers, fixed = list(condition.layers), list[tuple[str, int, Term]]()
    for place, argument in enumerate(target.args[1:], 1):
        indices = argument.variables & {*condition.indices}
        line = _line(argument, variable(min(indices))) if len(indices) == 1 else None
        if line and _position(line[0]) == 1 and all(x[0] not in indices for x in fixed):
            fixed.append((min(indices), place, line[1]))
        else:
            layers.append((f"place {place}", argument, argument))
            fixed.append((f"place {place}", place, _ZERO))
    return layers, fixed
