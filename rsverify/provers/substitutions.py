"""Changes of variable. Each may add points to the region, and none loses any."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations

from rsverify.kernel.facts import Fact, normal, whole
from rsverify.kernel.forms import Atom, Exponent, Form, absolute, linear, log, term
from rsverify.kernel.intervals import Interval
from rsverify.provers.goals import Prover, Step, attempt
from rsverify.provers.regions import Region, by_name, region
from rsverify.provers.rewriting import evident_sign, exchanges, simplified
from rsverify.provers.scopes import Hints, Scope
from rsverify.provers.theorems import Theorem, instance, split


def named(
    prover: Prover,
    goal: Fact,
    where: Region,
    step: Step,
    meanings: dict[Atom, Form],
    *,
    hints: Hints | None = None,
    untightened: Sequence[Fact] = (),
) -> Step:
    """The goal, from a step about new variables that stand for forms."""

    def build(_: Scope) -> Theorem:
        theorem = step.theorem()
        if untightened:
            wholes = (whole(x.form) for x in step.where.integers)
            theorem = Scope(prover, step.where, [*untightened, *wholes], {}).closed(
                theorem, [step.goal.negated()]
            )
        return instance(theorem, meanings)

    return prover.step(goal, where, build, hints=hints)


def changed(
    prover: Prover, goal: Fact, where: Region, step: Step, x: Atom, value: Form, t: Atom, meaning: Form
) -> Step:
    """The goal, from a step in which x is `value`, a form in the new variable t that stands for `meaning`."""

    def build(scope: Scope) -> Theorem:
        theorem = step.theorem()
        # A fact that does not come back by itself, as when a divisor must cancel, is moved as an equation.
        for fact, proof in exchanges(goal, where, x, value).items():
            if theorem.uses(fact) and normal(fact.replaced({t: meaning})) not in scope.allowed:
                theorem = split(fact, theorem, proof())
        return instance(theorem, {t: meaning})

    return prover.step(goal, where, build)


def _exponents(form: Form, x: Atom) -> list[Exponent]:
    inner = (argument for part in form.all_atoms for argument in part.arguments)
    return [n for each in (form, *inner) for monomial in each.terms for part, n in monomial if part is x]


def remove_roots(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Put x = t^k for each variable that stands under a k-th root."""
    meanings: dict[Atom, Form] = {}
    inner, within = goal, where
    for x in by_name(goal.form.variables | where.variables):
        forms = (inner.form, *(fact.form for fact in within.facts))
        degree = math.lcm(*(n.denominator for form in forms for n in _exponents(form, x)))
        if degree > 1:
            t = within.fresh(inner.form, goal.form, *(u.form for u in where.variables))
            # With t known not to be negative, the roots of its powers are powers of t again.
            for values in ({x: t.form**degree}, {absolute(t.form).atoms[0]: t.form}):
                inner, within = inner.replaced(values), within.replaced(values).given(Fact(t.form))
            meanings[t] = x.form ** Fraction(1, degree)
    return named(prover, goal, where, prover.need(inner, within, depth), meanings) if meanings else None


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
            return named(
                prover, goal, where, prover.need(goal.replaced(values), within, depth), {t: x.form**2}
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
        inner = goal.replaced({part: t.form})
        is_factor = part.kind == "log" and len(part.variables) > 1 and where.box[part].low >= 0
        if is_factor or not part.variables & inner.variables:
            within = where.replaced({part: t.form}).given(*_range(t, where.box[part]))
            if step := prover.prove(inner, within, depth):
                return named(prover, goal, where, step, {t: part.form})
    return None


def name_argument(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Make a variable of an exponent, of what a logarithm or root is taken of, or of a ratio."""
    t = where.fresh(goal.form)
    for argument in dict.fromkeys(_arguments(goal.form)):
        for x in by_name(argument.variables) if len(argument.variables) > 1 else ():
            line = linear(argument, x)
            if not (line and all(map(_is_plain, line)) and prover.sign(line[0], where, 0, strict=True)):
                continue
            value, hints = (t.form - line[1]) / line[0], Hints()
            inner, within = goal.replaced({x: value}), where.replaced({x: value})
            tidy = simplified(inner.negated(), evident_sign(prover, within), hints).negated()
            if _tangle(tidy.form) < _tangle(goal.form) and (
                step := attempt(prover.need, tidy, within, depth - 1)
            ):
                step = prover.step(inner, within, step, hints=hints)
                return changed(prover, goal, where, step, x, value, t, argument)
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
