"""Rules that lose nothing: use equations, and open up abs, sign, floor and powers case by case."""

from collections.abc import Callable
from functools import partial

from rsverify.kernel.facts import FALSE, Fact, equation, whole
from rsverify.kernel.forms import ONE, ZERO, Atom, Form, exp, log, power, sign
from rsverify.provers.goals import Prover, Step
from rsverify.provers.isolating import isolate
from rsverify.provers.regions import Region, by_name, is_whole, region
from rsverify.provers.rewriting import HOLE, three_ways, with_value
from rsverify.provers.scopes import Hints
from rsverify.provers.substitutions import named
from rsverify.provers.theorems import NotShownError, Theorem, definition, law, split

Piece = tuple[list[Fact], Form | None, Callable[[bool], Theorem] | None]
"""A case; the atom's value there, or None if the case must be ruled out; and why it is not above or below."""


def use_equation(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    for fact in where.equations:
        others = where.without(fact).without(Fact(-fact.form))
        for x in sorted(by_name(fact.form.variables), key=lambda x: x in where.integers):
            hints = Hints()
            first, second = (isolate(prover, half, x, others, hints) for half in equation(fact.form))
            if first and second and first.value == second.value and first.side != second.side:
                return with_value(prover, goal, where, x, first.value, depth, hints, equation(fact.form))
    return None


def open_piecewise(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Replace an abs, sign, floor or power by what it equals, case by case."""
    forms = [goal.form, *(fact.form for fact in where.facts)]
    kinds = ("abs", "sign", "floor", "power")
    # The simplest first, since its cases often settle the others. An atom is longer than those inside it.
    piecewise = (a for form in forms for a in form.all_atoms if a.kind in kinds)
    part = min(piecewise, key=lambda a: len(a.key), default=None)
    if part is None:
        return None
    if part.kind == "floor":
        return _name_floor(prover, goal, where, depth, part)
    if part.kind == "abs" and (step := _name_size(prover, goal, where, depth, part)):
        return step

    def opened(
        facts: list[Fact], value: Form | None, proof: Callable[[bool], Theorem] | None, *known: Step
    ) -> Step:
        if value is None or proof is None:
            return prover.case(FALSE, where.given(*facts), depth)
        hints: Hints = {
            Fact(value - part.form): partial(proof, True),
            Fact(part.form - value): partial(proof, False),
        }
        hints |= {step.goal: step.theorem for step in known}
        return with_value(prover, goal, where.given(*facts), part, value, depth, hints)

    pieces = _pieces(part)
    # A proof from the facts that hold the atom would have to open it first.
    plain = region((f for f in where.facts if part not in f.form.all_atoms), where.integers)
    for facts, value, proof in pieces:
        known = [prover.prove(fact, plain, min(depth, 1)) for fact in facts]
        if value is not None and all(known):
            # A fact that was proved says nothing new, and unless it is linear would only slow the search.
            linear = [fact for fact in facts if all(a.kind == "variable" for a in fact.form.atoms)]
            steps = list(filter(None, known))
            return prover.step(goal, where, opened(linear, value, proof, *steps), *steps)
    if part.kind == "abs":
        pieces[1] = ([Fact(-part.argument, True)], *pieces[1][1:])
    possible = (piece for piece in pieces if not where.given(*piece[0]).is_plainly_empty)
    return prover.joined(goal, where, [(piece[0], opened(*piece)) for piece in possible])


def _pieces(part: Atom) -> list[Piece]:
    """Cases that cover every point at which the atom is defined."""
    u = part.argument

    def by(name: str, *arguments: Form) -> Callable[[bool], Theorem]:
        return lambda above: definition(name, above, *arguments)

    def at_zero(form: Form, place: Form, value: Form) -> Callable[[bool], Theorem]:
        """`form` is the atom with a hole for `place`, and is `value` when the hole is 0."""
        return lambda above: Theorem("equals", Fact((value - form) * (1 if above else -1)), HOLE, ZERO, place)

    if part.kind == "abs":
        return [([Fact(u)], u, by("abs", u)), ([Fact(-u)], -u, by("abs", -u))]
    above, below, zero = three_ways(u)
    if part.kind == "sign":
        return [
            (above, ONE, by("positive sign", u)),
            (below, -ONE, by("negative sign", u)),
            (zero, ZERO, at_zero(sign(HOLE.form), u, ZERO)),
        ]
    exponent = part.arguments[1]
    if exponent.rational is not None:
        raise NotShownError

    def zero_base(is_above: bool) -> Theorem:
        template = Fact(power(HOLE.form, exponent) * (-1 if is_above else 1))
        moved = Theorem("equals", template, HOLE, ZERO, u)
        return split(
            template.replaced({HOLE: ZERO}), moved, definition("zero base", is_above, ZERO, exponent)
        )

    is_generic = u.rational is None or u.rational > 0
    return [
        (above, exp(exponent * log(u)) if is_generic else None, by("positive base", u, exponent)),
        (below, None, None),
        ([*zero, Fact(exponent, True)], ZERO, zero_base),
        (zero + equation(exponent), ONE, at_zero(power(u, HOLE.form), exponent, ONE)),
    ]


def _name_size(prover: Prover, goal: Fact, where: Region, depth: int, part: Atom) -> Step | None:
    """A variable that only matters through its size needs no cases."""
    t = where.fresh(goal.form)
    inner, within = goal.replaced({part: t.form}), where.replaced({part: t.form}).given(Fact(t.form))
    if part.variables & (inner.variables | within.variables) or not any(
        part.argument == x.form for x in part.variables
    ):
        return None
    return named(prover, goal, where, prover.case(inner, within, depth), {t: part.form})


def _name_floor(prover: Prover, goal: Fact, where: Region, depth: int, part: Atom) -> Step:
    u = part.argument
    limits: Hints = {
        Fact(u - part.form): partial(law, "floor(x) <= x", u),
        Fact(part.form + 1 - u, True): partial(law, "x < floor(x) + 1", u),
    }
    if is_whole(u, where.integers):
        return with_value(prover, goal, where, part, u, depth, limits)
    n = where.fresh(goal.form)
    facts = [whole(n.form), *(fact.replaced({part: n.form}) for fact in (*where.facts, *limits))]
    inner = goal.replaced({part: n.form})
    step = prover.case(inner, region(facts, where.integers), depth)
    return named(prover, goal, where, step, {n: part.form}, hints=limits, untightened=facts)
