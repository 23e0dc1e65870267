"""The inference rules. Each returns a clause: literals that cannot all hold at once.

A clause is true for all real values of its variables and for all functions that it calls. So "A and B imply
C" is the clause {A, B, not C}. A fact holds only where it is defined, so a rule that brings in a form which
the clause does not show adds that form's conditions.
"""

from collections.abc import Callable, Iterable, Sequence
from typing import NewType

from flint import ctx

from rsverify.kernel import forms
from rsverify.kernel.cited import THEOREMS
from rsverify.kernel.facts import (
    Fact,
    Literal,
    Never,
    always,
    bound,
    closure,
    conditions,
    equation,
    has_power,
    in_range,
    never,
    nonzero,
    require,
    throughout,
    tidied,
    whole,
)
from rsverify.kernel.forms import ONE, ZERO, Atom, Form, Function, fresh, replace
from rsverify.kernel.intervals import Box, taylor_bound
from rsverify.kernel.series import Expansion
from rsverify.kernel.statements import goals

Clause = NewType("Clause", frozenset[Literal])
BITS, MAX_BITS = 128, 8192
RULES: dict[str, Callable[..., Clause]] = {}
CITED = {
    "mean_value": "the mean value theorem",
    "taylor": "Taylor's theorem",
    "large": "the power series of exp, log and roots",
    "induction": "induction",
    "termwise": "sums and means are monotone",
    "exp(x) >= 1 + x": "exp lies above its tangents",
    **{name: name for name in THEOREMS},
}
"""The textbook results behind rules and laws, apart from definitions and algebra."""


def _rule(function: Callable[..., Clause]) -> Callable[..., Clause]:
    RULES[function.__name__] = function
    return function


def _clause(*literals: Literal, defined: Iterable[Form] = ()) -> Clause:
    return Clause(tidied([*literals, *(item for form in defined for item in conditions(form))]))


def _variables(items: Iterable[Literal | Form]) -> frozenset[Atom]:
    return frozenset().union(*(item.variables for item in items))


def _unequal(left: Form, right: Form, above: bool) -> Fact:
    """One of the two ways in which an equation can fail."""
    return Fact(left - right if above else right - left, True)


# Logic


@_rule
def cases(fact: Fact, if_so: Clause, if_not: Clause) -> Clause:
    """Wherever a fact is defined, it holds or it does not."""
    return _clause(*if_so - closure([fact]), *if_not - closure([fact.negated()]), defined=[fact.form])


@_rule
def instance(clause: Clause, values: Sequence[tuple[Atom, Form]]) -> Clause:
    """Variables may take any values."""
    chosen = dict(values)
    return _clause(*(literal.replaced(chosen) for literal in closure(clause)), defined=chosen.values())


@_rule
def function_instance(clause: Clause, function: Function) -> Clause:
    """A function may be any formula that is defined wherever it is called."""
    require(not any(map(function.is_called_by, function.body.all_atoms)), "a function is defined by itself")
    literals = set(closure(clause))
    for literal in clause:
        if isinstance(literal, Fact):
            literals.update(conditions(literal.form, None, function))
            continue
        variables, facts = literal.opened(function.body.variables)
        guards = [fact for fact in facts if not any(map(function.is_called_by, fact.form.all_atoms))]
        for fact in facts:
            literals.update(always(variables, guards, need) for need in conditions(fact.form, None, function))
    return _clause(*(literal.replaced({}, function) for literal in literals))


@_rule
def equals(template: Fact, hole: Atom, old: Form, new: Form) -> Clause:
    """If old = new, then what the template says of the one it says of the other."""
    other = fresh({hole, *template.variables})
    swapped = template.replaced({hole: other.form}).negated()
    general = _clause(*equation(hole.form - other.form), template, swapped)
    return instance(general, [(hole, old), (other, new)])


@_rule
def use(variables: Sequence[Atom], facts: Sequence[Fact]) -> Clause:
    """Facts that never hold together do not hold here."""
    return _clause(never(variables, facts), *facts)


@_rule
def generalise(variables: Sequence[Atom], facts: Sequence[Fact], proof: Clause, user: Clause) -> Clause:
    """Facts that are impossible at arbitrary values of the variables never hold, as `user` supposes."""
    supposed = never(variables, facts)
    return _clause(*user - {supposed}, *_others(variables, supposed, proof))


@_rule
def induction(
    variables: Sequence[Atom], measure: Form, parts: Sequence[tuple[Sequence[Fact], Clause]], chosen: int
) -> Clause:
    """Descent. Each part is some facts that are to be impossible while measure >= 0, and a proof of that.

    The proofs may suppose it of every part at a measure that is smaller by 1 or more.
    """
    require(0 <= chosen < len(parts), "there is no such part")
    hypotheses = {smaller_cases(variables, measure, facts) for facts, _ in parts}
    others = (
        _others(variables, never(variables, [*facts, Fact(measure)]), proof - hypotheses)
        for facts, proof in parts
    )
    return _clause(*parts[chosen][0], Fact(measure), *frozenset().union(*others))


def smaller_cases(variables: Sequence[Atom], measure: Form, facts: Sequence[Fact]) -> Never:
    earlier = replace(measure, {x: bound(k).form for k, x in enumerate(variables)})
    size, renamed = never(variables, [*facts, Fact(measure)])
    return Never(size, tidied([*renamed, Fact(measure - 1 - earlier)]))


def _others(variables: Sequence[Atom], supposed: Never, proof: frozenset[Literal]) -> frozenset[Literal]:
    """What the proof needs besides the facts of `supposed`, none of which may hold the variables."""
    others = proof - closure(supposed.at([x.form for x in variables]))
    require(len(set(variables)) == len(variables), "a variable is listed twice")
    require(_variables(others).isdisjoint(variables), "a variable is not arbitrary")
    return others


# Algebra


@_rule
def combination(products: Sequence[Sequence[tuple[Fact, int]]], zeros: Sequence[tuple[Form, Form]]) -> Clause:
    """Products of powers of facts, one of them positive, and multiples of zeros do not add up to 0.

    An even power needs no hypothesis, except that its base is not 0 if it is to be positive.
    """
    terms = [forms.product(fact.form**n for fact, n in factors) for factors in products]
    require(forms.is_zero(forms.total([*terms, *(u * v for u, v in zeros)])), "the identity does not hold")
    require(
        any(all(fact.strict or n < 0 for fact, n in factors) for factors in products),
        "no product is positive",
    )
    factors = [factor for factors in products for factor in factors]
    literals = [fact for fact, n in factors if n % 2] + [half for u, _ in zeros for half in equation(u)]
    literals += [nonzero(fact.form) for fact, n in factors if n < 0 or (fact.strict and n % 2 == 0)]
    return _clause(*literals, defined=[*(fact.form for fact, _ in factors), *(v for _, v in zeros)])


@_rule
def integrality(form: Form) -> Clause:
    """A polynomial in whole numbers, with whole coefficients, does not lie strictly between 0 and 1."""
    for monomial, c in form.terms.items():
        require(c.q == 1 and all(isinstance(n, int) and n > 0 for _, n in monomial), "the form is not whole")
    unknowns = (whole(part.form) for part in form.atoms if part.kind != "floor")
    return _clause(*unknowns, Fact(form, True), Fact(1 - form, True))


_X, _Y = forms.variable("x").form, forms.variable("y").form
EQUATIONS: dict[str, tuple[list[Fact], Form, Form]] = {
    "abs": ([Fact(_X)], forms.absolute(_X), _X),
    "positive sign": ([Fact(_X, True)], forms.sign(_X), ONE),
    "negative sign": ([Fact(-_X, True)], forms.sign(_X), -ONE),
    "positive base": ([Fact(_X, True)], forms.power(_X, _Y), forms.exp(_Y * forms.log(_X))),
    "zero base": ([Fact(_Y, True)], forms.power(ZERO, _Y), ZERO),
    "next power": ([whole(_Y), Fact(_Y)], forms.power(_X, _Y + 1), _X * forms.power(_X, _Y)),
}
LAWS: dict[str, tuple[list[Fact], Fact]] = {
    "floor(x) <= x": ([], Fact(_X - forms.floor(_X))),
    "x < floor(x) + 1": ([], Fact(forms.floor(_X) + 1 - _X, True)),
    "exp(x) >= 1 + x": ([], Fact(forms.exp(_X) - 1 - _X)),
    "x^y exists if x > 0": ([Fact(_X, True)], has_power(_X, _Y)),
    "x^y exists if x, y >= 0": ([Fact(_X), Fact(_Y)], has_power(_X, _Y)),
    "x^y exists if y is whole and y >= 0": ([whole(_Y), Fact(_Y)], has_power(_X, _Y)),
    "x^y exists if y is whole and x != 0": ([whole(_Y), nonzero(_X)], has_power(_X, _Y)),
}


@_rule
def definition(name: str, above: bool) -> Clause:
    require(name in EQUATIONS, "there is no such definition")
    hypotheses, left, right = EQUATIONS[name]
    return _clause(*hypotheses, _unequal(left, right, above))


@_rule
def law(name: str) -> Clause:
    require(name in LAWS, "there is no such law")
    return _clause(*LAWS[name][0], LAWS[name][1].negated())


# Analysis


@_rule
def enclosure(narrowings: Sequence[tuple[Atom, Fact]], fact: Fact, bits: int) -> Clause:
    """Each narrowing bounds a variable in turn. The fact fails all over the box that results, if any does."""
    require(BITS <= bits <= MAX_BITS, "the precision is out of range")
    sides, is_empty = Box(), False
    with ctx.workprec(bits):
        for x, narrowing in narrowings:
            sides[x] = Box(sides).allowed(x, narrowing)
            is_empty = is_empty or sides[x].is_empty
        fails = is_empty or Box(sides).enclose(-fact.form).exceeds_zero(not fact.strict)
    require(fails, "the enclosure does not exclude the fact")
    return _clause(*(narrowing for _, narrowing in narrowings), fact)


@_rule
def taylor(form: Form, x: Atom, centre: Form, end: Form, order: int) -> Clause:
    """A function of x is positive between two rationals, if its Taylor bound from the first is."""
    require(centre.rational is not None and end.rational is not None, "the ends must be rational")
    with ctx.workprec(BITS):
        require(taylor_bound(form, x, centre.rational, end.rational, order) > 0, "the bound is not positive")
    low, high = sorted((centre, end), key=lambda number: number.rational)
    return _clause(Fact(x.form - low), Fact(high - x.form), Fact(-form))


@_rule
def mean_value(form: Form, x: Atom, low: Form, high: Form, strict: bool) -> Clause:
    """If f is defined at low < high, and between is smooth with f' >= 0 (> 0), then f(high) >= f(low) (>)."""
    point = fresh({x, *_variables([form, low, high])}, "u")
    inner = replace(form, {x: point.form})
    inside = [Fact(point.form - low, True), Fact(high - point.form, True)]
    premises = [*conditions(inner, point), Fact(forms.derivative(inner, point), strict)]
    at_ends = (need.replaced({x: end}) for end in (low, high) for need in conditions(form))
    rise = Fact(replace(form, {x: high}) - replace(form, {x: low}), strict)
    between = (always([point], inside, item) if point in item.variables else item for item in premises)
    return _clause(Fact(high - low, True), *between, *at_ends, rise.negated(), defined=[low, high])


@_rule
def large(clause: Clause, variable: Atom, order: int) -> Clause:
    """Facts whose leading coefficients are positive all hold at some large value of the variable."""
    expansion = Expansion(variable, order)
    for literal in clause:
        expansion.eventually(literal)
    return _clause(*expansion.needs)


# Sums and products


def _fold(kind: str, body: Form, index: Atom, low: Form, high: Form) -> tuple[Form, list[Literal]]:
    """The sum or product, and what gives it a value."""
    require(kind in forms.BINDERS, "this is neither a sum nor a product")
    require(index not in _variables([low, high]), "an end of the range holds the index")
    needs = [*conditions(low), *conditions(high), *throughout(index, low, high, conditions(body))]
    return forms.folded(kind, body, index, low, high), needs


@_rule
def empty(kind: str, body: Form, index: Atom, low: Form, high: Form, above: bool) -> Clause:
    """If high < low, a sum is 0 and a product is 1."""
    value, needs = _fold(kind, body, index, low, high)
    return _clause(Fact(low - high, True), *needs, _unequal(value, ZERO if kind == "sum" else ONE, above))


@_rule
def peel(kind: str, body: Form, index: Atom, low: Form, high: Form, last: bool, above: bool) -> Clause:
    """If low <= high, the first or the last term comes off, if that end is whole."""
    value, needs = _fold(kind, body, index, low, high)
    rest, more = _fold(kind, body, index, *((low, high - 1) if last else (low + 1, high)))
    end = high if last else low
    one = replace(body, {index: end})
    joined = rest + one if kind == "sum" else rest * one
    return _clause(whole(end), Fact(high - low), *needs, *more, _unequal(value, joined, above))


@_rule
def termwise(body: Form, index: Atom, low: Form, high: Form, chosen: Sequence[Form]) -> Clause:
    """A sum with no negative term is at least 0, and at least the one term that may be chosen."""
    require(len(chosen) <= 1, "only one term may be chosen")
    value, needs = _fold("sum", body, index, low, high)
    span = in_range(index, low, high)
    needs += [fact.replaced({index: place}) for place in chosen for fact in span]
    least = forms.total(replace(body, {index: place}) for place in chosen)
    return _clause(always([index], span, Fact(body)), *needs, Fact(least - value, True), defined=chosen)


# Probability


@_rule
def cited(name: str, place: int) -> Clause:
    """One of the goals of a cited theorem."""
    require(name in THEOREMS, "no such theorem is cited")
    wanted = goals(THEOREMS[name].term, 0)
    require(0 <= place < len(wanted), "the theorem has no such goal")
    return _clause(*wanted[place].known, wanted[place].fact.negated())
