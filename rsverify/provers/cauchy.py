"""The Cauchy-Schwarz inequality for sums, and the terms to which it may apply."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, product

from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import ONE, ZERO, Form
from rsverify.provers.outcomes import Estimate, Outcomes
from rsverify.provers.theorems import Theorem, combine, from_powers, instance, split, weight


def product_bounds(space: Outcomes, extra: Sequence[Form]) -> Iterator[Estimate]:
    """For any three terms, plain or centred, of which one is the geometric mean of the others."""
    centred = space.centred
    pool = [*space.weights, *space.bodies.values(), *extra]
    pool += [w * f * g for (w, f), (v, g) in product(centred, repeat=2) if w == v]
    pool += [(v - w) * f for w, f in centred for v in space.weights if v != w]
    values = {form: space.values_of(form)[:3] for form in pool if space.total(form) is not None}
    squares = [form for form in values if values[form] and space.seems_true(Fact(form))]
    for (a, b), c in product(combinations(squares, 2), values):
        triples = zip(values[a], values[b], values[c], strict=True)
        if c not in (a, b) and all((x * y).overlaps(z * z) for x, y, z in triples):
            yield from product_bound(space, a, b, c)


def product_bound(space: Outcomes, a: Form, b: Form, c: Form) -> Iterator[Estimate]:
    """If a, b >= 0 and c^2 <= a b at each outcome, then the same holds of their sums."""
    lemmas, found = (Fact(a), Fact(b), Fact(a * b - c * c)), [space.total(form) for form in (a, b, c)]
    if None in found or not all(map(space.seems_true, lemmas)):
        return
    first, second, mixed = sums = [form or ZERO for form in found]
    fact, proof = Fact(first * second - mixed * mixed), partial(_proof, space, lemmas, c, sums)
    if fact.form.rational is not None:
        return
    yield Estimate(Fact(fact.form.primitive), lemmas, proof)
    root = first ** Fraction(1, 2) * second ** Fraction(1, 2)
    if len(root.atoms) > 1 and set(root.atoms) <= set(space.goal.form.atoms) and space.has_value(root):

        def rooted(smaller: Form, *proofs: Theorem) -> Theorem:
            return split(fact, from_powers(root, smaller, 2, False), proof(*proofs))

        yield from (Estimate(Fact((root - u).primitive), lemmas, partial(rooted, u)) for u in (mixed, -mixed))


def _proof(space: Outcomes, lemmas: Sequence[Fact], c: Form, sums: list[Form], *proofs: Theorem) -> Theorem:
    """A quadratic form is nowhere negative at each outcome, so neither is its sum at three chosen places."""
    a, b, (first, second, mixed) = lemmas[0].form, lemmas[1].form, sums
    s, t = space.inner.new_variables(2, a, b, c)
    u, v = s.form, t.form
    quadratic = Fact(u * u * a - u * v * c * 2 + v * v * b)
    below, u2, v2 = quadratic.negated(), (Fact(u), 2), (Fact(v), 2)
    each = combine(
        [below, below],
        [weight(2), below, u2, lemmas[0]],
        [weight(2), below, v2, lemmas[1]],
        [(Fact(u * u * a - v * v * b), 2)],
        [weight(4), u2, v2, lemmas[2]],
    )
    for lemma, theorem in zip(lemmas, proofs, strict=True):
        each = split(lemma, each, theorem)
    general = space.summed(ONE, quadratic, each)
    places = (mixed, first), (second, mixed), (mixed, ONE)
    one, two, three = (Fact(x * x * first - x * y * mixed * 2 + y * y * second) for x, y in places)
    denial = Fact(mixed * mixed - first * second, True)
    theorem = combine(
        [denial, denial, three],
        [denial, (Fact(mixed), 2), one],
        [denial, two],
        [weight(2), (denial, 3)],
        [weight(2), one, two],
    )
    for known, (x, y) in zip((one, two, three), places, strict=True):
        theorem = split(known, theorem, instance(general, {s: x, t: y}))
    return theorem
