"""Rules that lose nothing: use equations, open up piecewise atoms, and split logarithms and roots."""

from collections.abc import Callable
from functools import cache

from rsverify.claims.provers.algebra import (
    ONE,
    ZERO,
    Atom,
    Exponent,
    Form,
    absolute,
    constant,
    exp,
    log,
    product,
    replace,
    term,
    total,
)
from rsverify.claims.provers.factoring import cancelled, factors
from rsverify.claims.provers.goals import NotShownError, Prover, evident
from rsverify.claims.provers.proofs import Step
from rsverify.claims.provers.regions import Fact, Region, by_name, equation, is_whole, region
from rsverify.claims.provers.solving import isolate

SignOf = Callable[[Form, bool], int]
"""The sign that a form provably keeps, strictly or not, or 0."""


def substituted(goal: Fact, values: dict[Atom, Form]) -> Fact:
    return Fact(replace(goal.form, values), goal.strict)


def three_ways(form: Form) -> list[list[Fact]]:
    return [[Fact(form, True)], [Fact(-form, True)], equation(form)]


def use_equation(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    for fact in where.equations:
        others = where.without(fact).without(Fact(-fact.form))
        for x in sorted(by_name(fact.form.variables), key=lambda x: x in where.integers):
            first, second = (isolate(prover, half, x, others, 0) for half in equation(fact.form))
            if first and second and first.value == second.value and first.side != second.side:
                values = {x: first.value}
                step = prover.case(substituted(goal, values), others.replaced(values), depth)
                return Step("put {} = {}", (x, first.value), (step,))
    return None


def open_piecewise(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Replace the innermost abs, sign, floor or power by what it equals, case by case."""
    forms = [goal.form, *(fact.form for fact in where.facts)]
    part = next(
        (a for form in forms for a in form.all_atoms if a.kind in ("abs", "sign", "floor", "power")), None
    )
    if part is None:
        return None
    if part.kind == "floor":
        return _name_floor(prover, goal, where, depth, part)
    if part.kind == "abs" and (step := _name_size(prover, goal, where, depth, part)):
        return step
    pieces = _pieces(part)
    for facts, value in pieces + ([([Fact(-part.argument)], -part.argument)] if part.kind == "abs" else []):
        # A proof from the facts that hold the atom would have to open it first.
        plain = region((f for f in where.facts if part not in f.form.all_atoms), where.integers)
        known = [prover.prove(fact, plain, min(depth, 1)) for fact in facts]
        if value is not None and all(known):
            step = prover.case(
                substituted(goal, {part: value}), where.replaced({part: value}).given(*facts), depth
            )
            return Step("{} = {}", (part, value), (*filter(None, known), step))
    return prover.cases(
        (
            (facts, Fact(-ONE), where)
            if value is None
            else (facts, substituted(goal, {part: value}), where.replaced({part: value}))
            for facts, value in pieces
            if not where.given(*facts).is_plainly_empty
        ),
        depth,
    )


def _pieces(part: Atom) -> list[tuple[list[Fact], Form | None]]:
    """Cases that cover every point, each with the atom's value; None if the case must be ruled out."""
    u = part.argument
    if part.kind == "abs":
        return [([Fact(u)], u), ([Fact(-u, True)], -u)]
    above, below, zero = three_ways(u)
    if part.kind == "sign":
        return [(above, ONE), (below, -ONE), (zero, ZERO)]
    exponent = part.arguments[1]
    if u.rational is not None and u.rational <= 0:
        generic = None
    elif exponent.rational is not None:
        raise NotShownError
    else:
        generic = exp(exponent * log(u))
    return [
        (above, generic),
        (below, None),
        ([*zero, Fact(exponent, True)], ZERO),
        (zero + equation(exponent), ONE),
    ]


def _name_size(prover: Prover, goal: Fact, where: Region, depth: int, part: Atom) -> Step | None:
    """A variable that only matters through its size needs no cases."""
    t = where.fresh(goal.form)
    named, within = substituted(goal, {part: t.form}), where.replaced({part: t.form}).given(Fact(t.form))
    if part.variables & (named.form.variables | within.variables) or not any(
        part.argument == x.form for x in part.variables
    ):
        return None
    return Step("put {} = {}", (t, part), (prover.case(named, within, depth),))


def _name_floor(prover: Prover, goal: Fact, where: Region, depth: int, part: Atom) -> Step:
    if is_whole(part.argument, where.integers):
        values = {part: part.argument}
        return prover.case(substituted(goal, values), where.replaced(values), depth)
    n = where.fresh(goal.form)
    limits = (Fact(part.argument - n.form), Fact(n.form + 1 - part.argument, True))
    named = region((*where.replaced({part: n.form}).facts, *limits), where.integers | {n})
    step = prover.case(substituted(goal, {part: n.form}), named, depth)
    return Step("write {} for the whole number {}", (n, part), (step,))


def tidy_facts(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    tidy = _tidied(where)
    if tidy is not where:
        return prover.case(goal, tidy, depth)
    for fact in where.facts:
        pieces = [piece for piece, _ in factors(fact.form)[1]]
        if len(pieces) > 1 and (len(fact.form.variables) == 1 or fact in where.equations):
            piece = next((p for p in pieces if not evident_sign(where.without(fact))(p, True)), None)
            if piece is not None and not evident_sign(where)(piece, True):
                return prover.cases(((facts, goal, where) for facts in three_ways(piece)), depth)
    return None


def evident_sign(where: Region) -> SignOf:
    return lambda form, strict: next((s for s in (1, -1) if evident(Fact(form * s, strict), where)), 0)


@cache
def _tidied(where: Region) -> Region:
    """The same region, with each fact rid of the factors whose sign the others fix."""
    for fact in where.facts:
        others = where.without(fact)
        sign_of = evident_sign(others)
        scale, pieces = factors(simplified(fact.form, sign_of))
        kept, nonzero = [constant(scale)], []
        for piece, n in pieces:
            side = sign_of(piece, n > 0 and not fact.strict)
            kept.append(constant(side) ** abs(n) if side else piece**n)
            nonzero += [Fact(piece * side, True)] if side and not sign_of(piece, True) else []
        if any(n < 0 and not sign_of(piece, False) for piece, n in pieces):
            continue
        tidy = others.given(Fact(product(kept), fact.strict), *nonzero)
        if tidy is not where:
            return tidy
    return where


def simplify(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    form = simplified(goal.form, lambda u, strict: prover.sign(u, where, min(depth, 1), strict=strict))
    if form == goal.form:
        return None
    step = prover.need(Fact(form, goal.strict), where, depth)
    return Step("rewrite logarithms and powers by their factors", parts=(step,))


def simplified(form: Form, sign_of: SignOf) -> Form:
    """Split each logarithm and root over the factors of its argument, as far as their signs are known."""

    @cache
    def factor(part: Atom, n: Exponent) -> Form:
        if part.kind not in ("log", "base") or part.argument.rational is not None:
            return term(((part, n),))
        inner = simplified(part.argument, sign_of)
        if part.kind == "log":
            signed, rest = _signed_factors(inner, sign_of, False)
            return (total(log(piece) * k for piece, k in signed) + log(rest)) ** n
        if isinstance(n, int):
            scale, pieces = factors(inner)
            return product(piece ** (k * n) for piece, k in pieces) * constant(scale) ** n
        signed, rest = _signed_factors(inner, sign_of, False)
        if rest.rational is None:
            # Beside a factor that vanishes, the rest might be negative and have no root.
            signed, rest = _signed_factors(inner, sign_of, True)
        return product(piece ** (k * n) for piece, k in signed) * rest**n

    if all(part.kind not in ("log", "base") for part in form.all_atoms):
        return form
    terms = []
    for monomial, c in form.terms.items():
        exponent = total(part.argument * n for part, n in monomial if part.kind == "exp")
        others = product(factor(part, n) for part, n in monomial if part.kind != "exp")
        terms.append(exp(_lowest_terms(simplified(exponent, sign_of))) * others * c)
    return total(terms)


def _lowest_terms(form: Form) -> Form:
    reduced = cancelled(form)
    return reduced if len(reduced.key) < len(form.key) else form


def _signed_factors(form: Form, sign_of: SignOf, strict: bool) -> tuple[list[tuple[Form, int]], Form]:
    """Factors that cannot be negative, with their exponents, and the product of the others."""
    scale, pieces = factors(form)
    signed, rest = [], constant(scale)
    for piece, k in pieces:
        if side := sign_of(piece, strict and k > 0):
            signed.append((piece * side, k))
            rest *= side ** abs(k)
        elif k % 2 == 0 and not strict:
            signed.append((absolute(piece), k))
        else:
            rest *= piece**k
    return (signed, rest) if signed else ([], form)
