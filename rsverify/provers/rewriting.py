"""Put one form in the place of an equal one: split logarithms and roots over factors, and tidy the facts."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice

from rsverify.kernel.facts import Fact, equation, normal
from rsverify.kernel.forms import (
    BUILDERS,
    ONE,
    Atom,
    Exponent,
    Form,
    Monomial,
    absolute,
    constant,
    exp,
    log,
    product,
    replace,
    term,
    total,
    variable,
)
from rsverify.provers.factoring import cancelled, factors
from rsverify.provers.goals import Prover, Step
from rsverify.provers.regions import Region, region
from rsverify.provers.scopes import Hints
from rsverify.provers.theorems import Theorem, combine, from_powers, split, tangent, weight

SignOf = Callable[[Form, bool], int]
"""The sign that a form provably keeps, strictly or not, or 0."""
HOLE = variable("?")
_MAX_REWRITES = 40


def three_ways(form: Form) -> list[list[Fact]]:
    return [[Fact(form, True)], [Fact(-form, True)], equation(form)]


def exchanged(fact: Fact, part: Atom, value: Form) -> Theorem:
    """If an atom equals `value`, the fact holds with the value in its place."""
    if part.kind == "variable":
        return Theorem("equals", fact, part, part.form, value)
    return Theorem("equals", fact.replaced({part: HOLE.form}), HOLE, part.form, value)


def with_value(
    prover: Prover,
    goal: Fact,
    where: Region,
    part: Atom,
    value: Form,
    depth: int,
    hints: Hints,
    spent: Sequence[Fact] = (),
) -> Step:
    """Put `value` for an atom throughout. `hints` prove them equal, from the facts that are `spent`."""
    others = region((fact for fact in where.facts if fact not in spent), where.integers)
    step = prover.case(goal.replaced({part: value}), others.replaced({part: value}), depth)
    return prover.step(goal, where, step, hints=exchanges(goal, others, part, value) | hints)


def exchanges(goal: Fact, where: Region, part: Atom, value: Form) -> Hints:
    facts = (fact for fact in (*where.facts, goal.negated()) if part in fact.form.all_atoms)
    return {fact.replaced({part: value}): partial(exchanged, fact, part, value) for fact in facts}


def evident_sign(prover: Prover, where: Region) -> SignOf:
    return lambda form, strict: next((s for s in (1, -1) if prover.evident(Fact(form * s, strict), where)), 0)


def tidy_facts(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    if ("tidied", where) not in prover.memory:
        prover.memory["tidied", where] = _tidied(prover, where)
    tidy, hints = prover.memory["tidied", where]
    if tidy is not where:
        return prover.step(goal, where, prover.case(goal, tidy, depth), hints=hints)
    for fact in where.facts:
        pieces = [piece for piece, _ in factors(fact.form)[1]]
        if len(pieces) > 1 and (len(fact.form.variables) == 1 or fact in where.equations):
            piece = next((p for p in pieces if not evident_sign(prover, where.without(fact))(p, True)), None)
            if piece is not None and not evident_sign(prover, where)(piece, True):
                return prover.cases(goal, where, three_ways(piece), depth)
    return None


def _tidied(prover: Prover, where: Region) -> tuple[Region, Hints]:
    """The same region, with a fact rid of the factors whose sign the others fix."""
    for original in where.facts:
        others, hints = where.without(original), Hints()
        if len(original.form.terms) == 1 and others.box.enclose(original.form).exceeds_zero(original.strict):
            return others, {}
        sign_of = evident_sign(prover, others)
        fact = simplified(original, sign_of, hints)
        scale, pieces = factors(fact.form)
        if any(n < 0 and not sign_of(piece, False) for piece, n in pieces):
            continue
        kept, dropped, nonzero = [constant(scale)], [], []
        for piece, n in pieces:
            side = sign_of(piece, n > 0 and not fact.strict)
            kept.append(constant(side) ** abs(n) if side else piece**n)
            dropped += [(Fact(piece * side, n > 0 and not fact.strict), n)] if side else []
            if side and not sign_of(piece, True):
                nonzero.append(Fact(piece * side, True))
                hints |= {nonzero[-1]: partial(_nonzero_factor, fact, scale, pieces, piece)} if n > 0 else {}
        new = Fact(product(kept), fact.strict)
        if (tidy := others.given(new, *nonzero)) is not where:
            if normal(new) != normal(fact):
                hints[new] = partial(combine, [new.negated(), *dropped], [fact])
            return tidy, hints
    return where, {}


def _nonzero_factor(fact: Fact, scale: object, pieces: tuple[tuple[Form, int], ...], zero: Form) -> Theorem:
    others = product(piece ** (n - (piece == zero)) for piece, n in pieces)
    return combine([fact], zeros=[(zero, -others * scale)])


def simplify(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    hints = Hints()
    denial = simplified(
        goal.negated(), lambda u, strict: prover.sign(u, where, min(depth, 1), strict=strict), hints
    )
    if normal(denial) == normal(goal.negated()):
        return None
    return prover.step(goal, where, prover.need(denial.negated(), where, depth), hints=hints)


def simplified(fact: Fact, sign_of: SignOf, hints: Hints) -> Fact:
    """Split each logarithm and root over the factors of its argument, as far as their signs are known."""
    seen = {normal(fact)}
    for _ in range(_MAX_REWRITES):
        for piece, value, proof in islice(_rewrites(fact.form, sign_of), _MAX_REWRITES):
            template = Fact(_holed(fact.form, piece), fact.strict)
            if normal(new := template.replaced({HOLE: value})) not in seen:
                old = term(piece)
                hints[new] = partial(Theorem, "equals", template, HOLE, old, value)
                if proof is not None:
                    hints.setdefault(Fact(old - value), partial(proof, old, value))
                    hints.setdefault(Fact(value - old), partial(proof, value, old))
                seen.add(normal(fact := new))
                break
        else:
            break
    return fact


def _rewrites(
    form: Form, sign_of: SignOf
) -> Iterator[tuple[Monomial, Form, Callable[[Form, Form], Theorem] | None]]:
    """Parts of the form, innermost first, each with an equal form and a proof that either is the larger."""
    for piece in _pieces(form):
        part, n = piece[0]
        if part.kind == "exp":
            exponent = total(a.argument * k for a, k in piece)
            if len((reduced := cancelled(exponent)).key) < len(exponent.key):
                yield piece, exp(reduced), partial(_equal_exponentials, exponent - reduced, term(piece))
        elif part.kind == "log":
            signed, rest = _signed_factors(part.argument, sign_of, False)
            value = total(log(u) * k for u, k in signed) + log(rest)
            yield from [(piece, value, _equal_logarithms)] * (value != part.form)
        elif isinstance(n, int):
            scale, pieces = factors(part.argument)
            value = product(u ** (k * n) for u, k in pieces) * constant(scale) ** n
            yield from [(piece, value, None)] * (value != term(piece))
        else:
            signed, rest = _signed_factors(part.argument, sign_of, False)
            if rest.rational is None:
                # Beside a factor that vanishes, the rest might be negative and have no root.
                signed, rest = _signed_factors(part.argument, sign_of, True)
            value = product(u ** (k * n) for u, k in signed) * rest**n
            proof = partial(from_powers, degree=n.denominator, strict=False)
            yield from [(piece, value, proof)] * (value != term(piece))


@cache
def _pieces(form: Form) -> list[Monomial]:
    """Logarithms, powers of bases, and the products of exponentials that hold a base."""
    found = [piece for part in form.atoms for argument in part.arguments for piece in _pieces(argument)]
    for monomial, _ in form.ordered:
        varying = [(part, n) for part, n in monomial if part.arguments and part.argument.rational is None]
        found += [
            ((part, 1 if part.kind == "log" else n),) for part, n in varying if part.kind in ("log", "base")
        ]
        exponentials = tuple(factor for factor in monomial if factor[0].kind == "exp")
        if any(inner.kind == "base" for part, _ in exponentials for inner in part.argument.atoms):
            found.append(exponentials)
    return list(dict.fromkeys(found))


@cache
def _holed(form: Form, piece: Monomial) -> Form:
    first = piece[0][0]
    if first.kind == "log":
        return replace(form, {first: HOLE.form})

    def factor(part: Atom, n: Exponent) -> Form:
        if all(first not in argument.all_atoms for argument in part.arguments):
            return term(((part, n),))
        arguments = [_holed(argument, piece) for argument in part.arguments]
        return exp(arguments[0] * n) if part.kind == "exp" else BUILDERS[part.kind](*arguments) ** n

    terms = []
    for monomial, c in form.terms.items():
        holds_piece = set(piece) <= set(monomial)
        others = (factor(*item) for item in monomial if not (holds_piece and item in piece))
        terms.append(product(others) * (HOLE.form if holds_piece else ONE) * c)
    return total(terms)


def _equal_logarithms(larger: Form, smaller: Form) -> Theorem:
    """The exponential of their difference is 1."""
    above, proof = tangent(smaller - larger)
    return split(above, combine([above], [Fact(smaller - larger, True)]), proof)


def _equal_exponentials(excess: Form, old: Form, larger: Form, smaller: Form) -> Theorem:
    """The exponents differ by `excess`, which is 0 over a common denominator."""
    above, proof = tangent(excess if larger == old else -excess)
    return split(
        above, combine([above, Fact(smaller, True), weight(1)], [Fact(smaller - larger, True)]), proof
    )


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
