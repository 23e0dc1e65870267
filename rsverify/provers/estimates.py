"""The classical estimates of means and divergences, each as the sum of a lemma about one outcome.

These are guesses. A lemma is sampled here, and is proved only if its sum turns out to be needed.
"""

from collections.abc import Iterator
from functools import partial
from itertools import combinations, permutations, product
from typing import Any

from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import ONE, ZERO, Atom, Form, absolute, replace, total
from rsverify.provers.cauchy import product_bounds
from rsverify.provers.convexity import chords, moment_bounds, tangents
from rsverify.provers.divergences import at_balance, comparable_terms, divergence_bounds, shifts, smooth
from rsverify.provers.goals import attempt, outermost
from rsverify.provers.outcomes import Estimate, Guess, Outcomes, opened, slope


def estimates(space: Outcomes) -> list[Estimate]:
    """The easiest to prove come first."""

    def sampled(guesses: Iterator[Guess]) -> Iterator[Estimate | None]:
        distinct = dict.fromkeys((w, Fact(form.primitive)) for w, form in _while_defined(guesses))
        return (attempt(space.estimate, *guess) for guess in distinct)

    families = (
        sampled(_comparisons(space)),
        sampled((w, f * f) for w, f in space.centred),
        sampled(tangents(space)),
        moment_bounds(space),
        chords(space),
        product_bounds(space, attempt(comparable_terms, space) or []),
        sampled(shifts(space)),
        divergence_bounds(space),
        sampled(_linearised(space)),
    )
    found: dict[Fact, Estimate] = {}
    for family in families:
        for estimate in _while_defined(filter(None, family)):
            found.setdefault(estimate.fact, estimate)
    return list(found.values())


def _while_defined(items: Iterator[Any]) -> Iterator[Any]:
    return iter(partial(attempt, next, items, None), None)


def plain_bounds(space: Outcomes) -> Iterator[list[Estimate]]:
    """The sign of each sum and the range of each plain mean, strict if possible; and that |x|^2 is x^2."""
    for w, f in space.terms:
        if len(ways := set(opened(f))) == 1 and f not in ways:
            yield from ([x] for side in (1, -1) if (x := space.estimate(w, Fact((f - opened(f)[0]) * side))))
        ends = space.corners(f) if f in (x.form for x in space.calls(f)) else []
        for form in (side * (f - end) for end in ends or [ZERO] for side in (1, -1)):
            kinds = (True, False) if w != ONE else (False,)
            yield list(filter(None, (space.estimate(w, Fact(form, strict)) for strict in kinds)))


def _comparisons(space: Outcomes) -> Iterator[Guess]:
    """A term against its bounds and against the other terms; and what is known at each outcome."""
    terms = space.terms
    for w, f in terms:
        moved = (attempt(replace, f, {x: end}) for x in space.calls(f) for end in space.bounds(x))
        others = (g for v, g in terms if v == w)
        for g in (*space.corners(f), *others, *(g for g in moved if g is not None)):
            yield from ((w, f - g), (w, g - f))
    for fact, w in product(space.known, space.weights or [ONE]):
        yield from ((w, form) for form in opened(fact.form))


def _linearised(space: Outcomes) -> Iterator[Guess]:
    """The goal's tangent plane in the sums, read at one outcome.

    It touches at the sums themselves; where each random variable is constant, at its mean or at 0; or where
    one mean equals another.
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
    means = [mean for _, mean in space.centres if mean.atoms and mean.atoms[0] in sums]
    yield from ({first.atoms[0]: second} for first, second in permutations(means[:3], 2))


def _plane(space: Outcomes, goal: Form, slopes: dict[Atom, Form], point: dict[Atom, Form]) -> list[Guess]:
    rates = {part: replace(rate, point) for part, rate in slopes.items()}
    rest = replace(goal, point) - total(rate * point.get(part, part.form) for part, rate in rates.items())
    body = total(rate * space.bodies[part] for part, rate in rates.items())
    # Each law adds up to 1, so any of them can carry the constant, and their differences come free.
    forms = [body + rest * w for w in space.weights] or [body]
    for p, q in combinations(space.weights, 2):
        (size,) = absolute(p - q).atoms
        kink = forms[0].grouped({size}.__contains__).get(((size, 1),), ZERO)
        for rate in attempt(_slopes_at_balance, space, forms[0], p) or ():
            forms += [forms[0] - (rate + kink * side) * (p - q) for side in (0, 1, -1)]
    guesses = [space.weighted(form) for form in forms]
    # So does a multiple of a variable's distance from its mean, which can level the lemma there.
    w, f = guesses[0]
    means = {x: mean for x in space.calls(f) if w != ONE and (mean := space.total(w * x.form)) is not None}
    levelled = attempt(lambda: f - total(replace(slope(f, x), means) * (x.form - means[x]) for x in means))
    return guesses if levelled is None else [*guesses, (w, levelled)]


def _slopes_at_balance(space: Outcomes, form: Form, p: Form) -> list[Form]:
    """The slope in p where the laws agree, with each random variable in mid-range or at one of its means."""
    middles = {x: total(ends) / max(len(ends), 1) for x in space.calls(form) for ends in [space.range_of(x)]}
    places = [middles, *({**middles, x: mean} for x, mean in space.centres[:2])]
    return [at_balance(space, replace(slope(smooth(form), p.atoms[0]), place)) for place in places]
