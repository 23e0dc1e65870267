"""Changes of variable. Each may add points to the region, and none loses any."""

import math
from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations

from rsverify.claims.provers.algebra import Atom, Exponent, Form, absolute, log, term
from rsverify.claims.provers.goals import Prover, attempt
from rsverify.claims.provers.intervals import Interval
from rsverify.claims.provers.proofs import Step
from rsverify.claims.provers.reductions import evident_sign, simplified, substituted
from rsverify.claims.provers.regions import Fact, Region, by_name, linear, region


def _exponents(form: Form, x: Atom) -> list[Exponent]:
    inner = (argument for part in form.all_atoms for argument in part.arguments)
    return [n for each in (form, *inner) for monomial in each.terms for part, n in monomial if part is x]


def remove_roots(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Put x = t^k for each variable that stands under a k-th root."""
    changes: list[object] = []
    for x in by_name(goal.form.variables | where.variables):
        forms = (goal.form, *(fact.form for fact in where.facts))
        degree = math.lcm(*(n.denominator for form in forms for n in _exponents(form, x)))
        if degree > 1:
            t = where.fresh(goal.form)
            # With t known not to be negative, the roots of its powers are powers of t again.
            for values in ({x: t.form**degree}, {absolute(t.form).atoms[0]: t.form}):
                goal, where = substituted(goal, values), where.replaced(values).given(Fact(t.form))
            changes += [x, t.form**degree]
    if not changes:
        return None
    reason = "put " + ", ".join(["{} = {}"] * (len(changes) // 2))
    return Step(reason, tuple(changes), (prover.need(goal, where, depth),))


def name_square(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Put t = x^2 for a variable of either sign that has only even exponents."""
    for x in by_name(goal.form.variables):
        if where.box[x].low < 0 < where.box[x].high and all(n % 2 == 0 for n in _exponents(goal.form, x)):
            t = where.fresh(goal.form)
            values = {x: t.form ** Fraction(1, 2)}
            even = (fact for fact in where.facts if all(n % 2 == 0 for n in _exponents(fact.form, x)))
            within = (
                region(even, where.integers).replaced(values).given(*_range(t, where.box.enclose(x.form**2)))
            )
            return Step(
                "put {} = {}", (t, x.form**2), (prover.need(substituted(goal, values), within, depth),)
            )
    return None


def _range(t: Atom, side: Interval) -> Iterator[Fact]:
    """Bounds on t, rounded outwards to short numbers."""
    for direction, (end, _, is_open, _) in ((1, side), (-1, side.negated())):
        if abs(end) < 2**32:
            bound = (end * 16).lower().floor().lower() / 16
            yield Fact(t.form * direction - bound.fmpq(), bool(is_open or bound < end))


def name_atom(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """A logarithm or exponential of something complicated often matters only through its range."""
    t = where.fresh(goal.form)
    for part in reversed(goal.form.all_atoms):
        if (
            part.kind not in ("log", "exp")
            or not part.variables
            or part.argument.atoms[0].form == part.argument
        ):
            continue
        named = substituted(goal, {part: t.form})
        is_factor = part.kind == "log" and len(part.variables) > 1 and where.box[part].low >= 0
        if is_factor or not part.variables & named.form.variables:
            within = where.replaced({part: t.form}).given(*_range(t, where.box[part]))
            if step := prover.prove(named, within, depth):
                return Step("put {} = {}, of which only the range matters", (t, part), (step,))
    return None


def name_argument(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Make a variable of an exponent, of what a logarithm or root is taken of, or of a ratio."""
    t = where.fresh(goal.form)
    for argument in dict.fromkeys(_arguments(goal.form)):
        for x in by_name(argument.variables) if len(argument.variables) > 1 else ():
            line = linear(argument, x)
            if not (line and all(map(_is_plain, line)) and prover.sign(line[0], where, 0, strict=True)):
                continue
            values = {x: (t.form - line[1]) / line[0]}
            within = where.replaced(values)
            changed = Fact(simplified(substituted(goal, values).form, evident_sign(within)), goal.strict)
            if _tangle(changed.form) < _tangle(goal.form) and (
                step := attempt(prover.need, changed, within, depth - 1)
            ):
                return Step("put {} = {}", (t, argument), (step,))
    return None


def _arguments(form: Form) -> Iterator[Form]:
    yield from (log(term(monomial)) for monomial in form.grouped(lambda part: part.kind == "exp"))
    yield from (part.argument for part in form.all_atoms if part.arguments)
    logged = [part.argument for part in form.all_atoms if part.kind == "log" and part.variables]
    yield from (a / b for a, b in combinations(logged, 2))


def _is_plain(form: Form) -> bool:
    return all(part.kind == "variable" for part in form.atoms)


def _tangle(form: Form) -> int:
    """Grows with the number of atoms, and with the variables that meet in one or in a term's exponent."""
    exponents = (term(monomial) for monomial in form.grouped(lambda part: part.kind == "exp"))
    inner = (part for part in form.all_atoms if part.kind != "variable")
    meetings = [part.variables for part in inner] + [exponent.variables for exponent in exponents]
    return sum(len(variables) ** 2 for variables in meetings)
