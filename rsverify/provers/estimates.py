"""The classical estimates of means and divergences, each as the sum of a lemma about one outcome.

These are guesses. A lemma is sampled here, and is proved only if its sum turns out to be needed.
"""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations, product
from typing import Any

from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import ONE, ZERO, Atom, Form, absolute, log, replace, total
from rsverify.provers.factoring import cancelled
from rsverify.provers.goals import attempt, outermost
from rsverify.provers.outcomes import Estimate, Outcomes, opened, slope
from rsverify.provers.theorems import Theorem, combine, instance, split, weight

Guess = tuple[Form, Form]
"""A weight, and a form that may be at least 0 at each outcome."""


def estimates(space: Outcomes) -> list[Estimate]:
    """The likeliest first."""
    found: list[Estimate | None] = []
    for family in (_comparisons, _chords, _jensen, _variances, _linearised, _shifts, _gibbs):
        guesses = dict.fromkeys(_while_defined(family(space)))
        found += [attempt(space.estimate, w, Fact(form.primitive)) for w, form in guesses]
    found += _while_defined(filter(None, _cauchy_schwarz(space)))
    return list({x.fact: x for x in reversed(found) if x}.values())[::-1]


def _while_defined(items: Iterator[Any]) -> Iterator[Any]:
    return iter(partial(attempt, next, items, None), None)


def _terms(space: Outcomes) -> list[Guess]:
    return [(w, f) for w, f in map(space.weighted, space.bodies.values()) if f != ONE]


def _corners(space: Outcomes, form: Form) -> list[Form]:
    """Its values where each random variable is at a bound."""
    calls = space.calls(form)[:3]
    corners = (dict(zip(calls, ends, strict=True)) for ends in product(*map(space.range_of, calls)))
    values = (attempt(replace, form, corner) for corner in corners)
    return [value for value in values if value is not None and space.index not in value.variables]


def plain_bounds(space: Outcomes) -> Iterator[list[Estimate]]:
    """The sign of each sum and the range of each plain mean: the strict version first."""
    for w, f in _terms(space):
        ends = _corners(space, f) if f in (x.form for x in space.calls(f)) else []
        for form in (side * (f - end) for end in ends or [ZERO] for side in (1, -1)):
            kinds = (True, False) if w != ONE else (False,)
            yield list(filter(None, (space.estimate(w, Fact(form, strict)) for strict in kinds)))


def _comparisons(space: Outcomes) -> Iterator[Guess]:
    """A term against its bounds and against the other terms; and what is known at each outcome."""
    terms = _terms(space)
    for w, f in terms:
        moved = (attempt(replace, f, {x: end}) for x in space.calls(f) for end in space.bounds(x))
        others = (g for v, g in terms if v == w)
        for g in (*_corners(space, f), *others, *(g for g in moved if g is not None)):
            yield from ((w, f - g), (w, g - f))
    for fact, w in product(space.known, space.weights or [ONE]):
        yield from ((w, form) for form in opened(fact.form))


def _pairs(space: Outcomes) -> Iterator[tuple[Form, Form, Form, Atom]]:
    """A weight, and two terms in one random variable, of which the second is that, a power or an exp."""
    for (w, f), (v, u) in permutations(_terms(space), 2):
        calls = space.calls(u)
        if w == v and len(calls) == 1 and space.calls(f) == calls and len(u.atoms) == 1:
            yield w, f, u, calls[0]


def _chords(space: Outcomes) -> Iterator[Guess]:
    """On a bounded range, a convex function of a term lies below its chord, and a concave one above."""
    for w, f, u, x in _pairs(space):
        for ends in combinations(space.range_of(x), 2):
            if (form := attempt(_under_chord, f, u, x, *ends)) is not None:
                yield from ((w, form), (w, -form))


def _under_chord(f: Form, u: Form, x: Atom, a: Form, b: Form) -> Form:
    (f_a, u_a), (f_b, u_b) = ((replace(f, {x: end}), replace(u, {x: end})) for end in (a, b))
    rate = cancelled((f_b - f_a) / (u_b - u_a))
    is_divided = any(n < 0 and part.kind != "exp" for monomial in rate.terms for part, n in monomial)
    return (f_b - f_a) * (u - u_a) + (u_b - u_a) * (f_a - f) if is_divided else f_a + rate * (u - u_a) - f


def _jensen(space: Outcomes) -> Iterator[Guess]:
    """A convex function of a term lies above its tangent at that term's mean, and a concave one below."""
    for w, f, u, x in _pairs(space):
        mean = space.total(w * u)
        if (
            w != ONE
            and mean is not None
            and (form := attempt(_over_tangent, space, f, u, x, mean)) is not None
        ):
            yield from ((w, form), (w, -form))


def _over_tangent(space: Outcomes, f: Form, u: Form, x: Atom, mean: Form) -> Form | None:
    ((((part, n),), _),) = u.ordered
    if part.kind == "exp":
        place = log(mean) / slope(part.argument * n, x)
    elif part is x and n == 1:
        place = mean
    else:
        return None
    if x in place.all_atoms or replace(u, {x: place}) != mean:
        return None
    space.centres.append((x, place))
    return f - replace(f, {x: place}) - replace(slope(f, x) / slope(u, x), {x: place}) * (u - mean)


def _centred(space: Outcomes) -> list[Guess]:
    means = ((w, f, space.total(w * f)) for w, f in _terms(space) if w != ONE)
    return [(w, f - mean) for w, f, mean in means if mean is not None]


def _variances(space: Outcomes) -> Iterator[Guess]:
    return ((w, f * f) for w, f in _centred(space))


def _linearised(space: Outcomes) -> Iterator[Guess]:
    """The goal's tangent plane in the sums, read at one outcome.

    It touches at the sums themselves, or where each random variable is constant at its mean or at 0.
    """
    for goal in opened(space.goal.form):
        sums = [part for part in outermost(goal) if part in space.bodies]
        slopes = {part: attempt(slope, goal, part) for part in sums}
        for point in _points(space, sums) if None not in slopes.values() else ():
            yield from attempt(_plane, space, goal, slopes, point) or ()


def _points(space: Outcomes, sums: list[Atom]) -> Iterator[dict[Atom, Form]]:
    yield {}
    terms = {part: space.weighted(space.bodies[part]) for part in sums}
    for is_centred in (True, False) if all(w != ONE for w, _ in terms.values()) else ():
        point = {}
        for part, (w, f) in terms.items():
            places = {x: space.total(w * x.form) if is_centred else ZERO for x in space.calls(f)}
            if None not in places.values() and (value := attempt(replace, f, places)) is not None:
                point[part] = value
        yield {part: value for part, value in point.items() if space.index not in value.variables}


def _plane(space: Outcomes, goal: Form, slopes: dict[Atom, Form], point: dict[Atom, Form]) -> list[Guess]:
    rates = {part: replace(rate, point) for part, rate in slopes.items()}
    rest = replace(goal, point) - total(rate * point.get(part, part.form) for part, rate in rates.items())
    body = total(rate * space.bodies[part] for part, rate in rates.items())
    # Each law adds up to 1, so any of them can carry the constant, and their differences come free.
    forms = [body + rest * w for w in space.weights] or [body]
    for p, q in combinations(space.weights, 2):
        rate = attempt(_slope_at_balance, space, forms[0], p, q)
        forms += [] if rate is None else [forms[0] - rate * (p - q)]
    return [space.weighted(form) for form in forms]


def _slope_at_balance(space: Outcomes, form: Form, p: Form, q: Form) -> Form:
    """The slope in p where the laws agree and each random variable is in the middle of its range."""
    middles = {x: total(ends) / max(len(ends), 1) for x in space.calls(form) for ends in [space.range_of(x)]}
    return _at_one(space, replace(slope(_smooth(form), p.atoms[0]), middles))


def _smooth(form: Form) -> Form:
    """The form where no chance is 0, without its kinks."""
    return replace(form, {part: ONE for part in form.all_atoms if part.kind == "sign"} | {
        part: ZERO for part in form.atoms if part.kind == "abs"
    })  # fmt: skip


def _at_one(space: Outcomes, form: Form) -> Form:
    return replace(form, {w.atoms[0]: ONE for w in space.weights})


def _shifts(space: Outcomes) -> Iterator[Guess]:
    """A change of law moves a mean by at most its range times the total variation."""
    for (p, f), (q, g) in permutations(_terms(space), 2):
        for low, high in permutations(_corners(space, f), 2) if f == g and ONE not in (p, q) else ():
            yield ONE, (high - low) * absolute(p - q) - (p - q) * (f * 2 - low - high)
    for p, q in combinations(space.weights, 2):
        yield ONE, p + q - absolute(p - q)


def _divergences(space: Outcomes) -> Iterator[tuple[Form, Form, Form]]:
    """For a term q f(p/q): what is left over its tangent at p = q, a linear form, and |p - q|.

    The first two multiply to (p - q)^2 up to the third order, which is how Pinsker's inequality is proved.
    """
    for p, q in combinations(space.weights, 2):
        bodies = [body for body in space.bodies.values() if set(outermost(body)) <= {*p.atoms, *q.atoms}]
        # A logarithm of a ratio is kept as two sums.
        logs = [body for body in bodies if any(part.kind == "log" for part in body.atoms)]
        for body in (*bodies, *(first - second for first, second in combinations(logs, 2))):
            forms = [_smooth(body)]
            for _ in range(3):
                forms.append(slope(forms[-1], p.atoms[0]))
            value, first, second, third = (_at_one(space, form) for form in forms)
            if second.rational and replace(forms[0], dict.fromkeys((*p.atoms, *q.atoms), q)) == value * q:
                excess = (body - value * q - first * (p - q)) / second
                yield excess, (q - (p - q) * third / (second * 3)) * 2, absolute(p - q)


def _gibbs(space: Outcomes) -> Iterator[Guess]:
    return ((ONE, excess) for excess, _, _ in _divergences(space))


def _cauchy_schwarz(space: Outcomes) -> Iterator[Estimate | None]:
    """For any three terms of which one is the geometric mean of the others."""
    divergences, centred = list(_while_defined(_divergences(space))), _centred(space)
    yield from (_product_bound(space, *terms) for terms in divergences)
    pool = [*space.weights, *space.bodies.values()]
    pool += [excess * 2 for excess, _, _ in divergences]
    pool += [w * f * g for (w, f), (v, g) in product(centred, repeat=2) if w == v]
    pool += [(v - w) * f for w, f in centred for v in space.weights if v != w]
    values = {form: space.values_of(form)[:3] for form in pool if space.total(form) is not None}
    squares = [form for form in values if values[form] and space.seems_true(Fact(form))]
    for (a, b), c in product(combinations(squares, 2), values):
        if all((x * y).overlaps(z * z) for x, y, z in zip(values[a], values[b], values[c], strict=True)):
            yield _product_bound(space, a, b, c)


def _product_bound(space: Outcomes, a: Form, b: Form, c: Form) -> Estimate | None:
    """If a, b >= 0 and c^2 <= a b at each outcome, then the same holds of their sums."""
    lemmas, sums = (Fact(a), Fact(b), Fact(a * b - c * c)), [space.total(form) for form in (a, b, c)]
    if None in sums or not all(map(space.seems_true, lemmas)):
        return None
    first, second, mixed = (form or ZERO for form in sums)
    fact = Fact(first * second - mixed * mixed)

    def proof(*proofs: Theorem) -> Theorem:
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
        denial = fact.negated()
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

    return Estimate(Fact(fact.form.primitive), lemmas, proof) if fact.form.rational is None else None
