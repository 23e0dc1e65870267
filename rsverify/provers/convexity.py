"""Tangents and chords of a convex or concave term, and Hoeffding's lemma, which rests on a chord."""

from collections.abc import Iterator
from itertools import combinations, permutations

from rsverify.kernel.facts import Fact, equation
from rsverify.kernel.forms import ONE, Atom, Form, exp, log, replace, variable
from rsverify.provers.factoring import cancelled
from rsverify.provers.goals import Prover, attempt
from rsverify.provers.outcomes import Estimate, Guess, Outcomes, slope
from rsverify.provers.regions import region
from rsverify.provers.scopes import Scope
from rsverify.provers.theorems import NotShownError, Theorem, combine, from_logarithms, instance, split

_DEPTH = 5


def _pairs(space: Outcomes) -> Iterator[tuple[Form, Form, Form, Atom]]:
    """A weight, two terms in one random variable, of which the second is a single atom, and that variable."""
    for (w, f), (v, u) in permutations(space.terms, 2):
        calls = space.calls(u)
        if w == v and len(calls) == 1 and space.calls(f) == calls and len(u.atoms) == 1:
            yield w, f, u, calls[0]


def tangents(space: Outcomes) -> Iterator[Guess]:
    """Jensen: a convex function of a term lies above its tangent at that term's mean, a concave one below."""
    for w, f, u, x in _pairs(space):
        mean = space.total(w * u)
        place = None if w == ONE or mean is None else attempt(_solved, u, x, mean)
        if place is not None and (form := attempt(_over_tangent, f, u, x, x.form, place)) is not None:
            space.centres.append((x, place))
            yield from ((w, form), (w, -form))


def _solved(u: Form, x: Atom, value: Form) -> Form | None:
    place = log(value) / slope(log(u), x) if u.atoms[0].kind == "exp" else value
    return place if x not in place.all_atoms and replace(u, {x: place}) == value else None


def _over_tangent(f: Form, u: Form, x: Atom, there: Form, place: Form) -> Form:
    """How far f lies, at `there`, above its tangent at `place` as a function of u."""
    rate = replace(slope(f, x) / slope(u, x), {x: place})
    (f_there, u_there), (f_here, u_here) = ((replace(f, {x: y}), replace(u, {x: y})) for y in (there, place))
    return f_there - f_here - rate * (u_there - u_here)


def chords(space: Outcomes) -> Iterator[Estimate | None]:
    """On a bounded range, a convex function of a term lies below its chord, and a concave one above."""
    for w, f, u, x in _pairs(space):
        for a, b in combinations(space.range_of(x), 2):
            a, b = (a, b) if space.seems_true(Fact(b - a)) else (b, a)
            if u == x.form and any(part.kind in ("exp", "log") for part in f.atoms):
                yield from (attempt(_chord, space, w, f * side, x, a, b) for side in (1, -1))
            elif (form := attempt(_under_chord, f, u, x, a, b)) is not None:
                yield from (attempt(space.estimate, w, Fact(form * side)) for side in (1, -1))


def _under_chord(f: Form, u: Form, x: Atom, a: Form, b: Form) -> Form:
    (f_a, u_a), (f_b, u_b) = ((replace(f, {x: end}), replace(u, {x: end})) for end in (a, b))
    rate = cancelled((f_b - f_a) / (u_b - u_a))
    is_divided = any(n < 0 and part.kind != "exp" for monomial in rate.terms for part, n in monomial)
    return (f_b - f_a) * (u - u_a) + (u_b - u_a) * (f_a - f) if is_divided else f_a + rate * (u - u_a) - f


def _chord(space: Outcomes, w: Form, f: Form, x: Atom, a: Form, b: Form) -> Estimate | None:
    """Both ends lie above the tangent at a point between them, so the point lies below the chord."""
    at_a, at_b = (Fact(_over_tangent(f, x.form, x, end, x.form)) for end in (a, b))
    lemmas = at_a, at_b, Fact(b - x.form), Fact(x.form - a)
    chord = Fact(at_a.form * (b - x.form) + at_b.form * (x.form - a))
    if not all(map(space.seems_true, lemmas)) or (found := space.estimate(w, chord)) is None:
        return None
    space.centres += [(x, a), (x, b)]

    def proof(*proofs: Theorem) -> Theorem:
        theorem = combine([chord.negated()], lemmas[::2], lemmas[1::2])
        for lemma, reason in zip(lemmas, proofs, strict=True):
            theorem = split(lemma, theorem, reason)
        return found.proof(theorem)

    return Estimate(found.fact, lemmas, proof)


def moment_bounds(space: Outcomes) -> Iterator[Estimate | None]:
    """Hoeffding's lemma, for the mean of each exponential of a bounded random variable."""
    for w, f, u, x in _pairs(space):
        if w != ONE and u == x.form and all(part.kind == "exp" for part in f.atoms):
            yield from (
                attempt(_moment_bound, space, w, f, x, *ends) for ends in permutations(space.range_of(x), 2)
            )


def _moment_bound(space: Outcomes, w: Form, f: Form, x: Atom, a: Form, b: Form) -> Estimate | None:
    rate, mean, moment = slope(log(f), x), space.total(w * x.form), space.total(w * f)
    if mean is None or moment is None or x in rate.all_atoms or not (chord := _chord(space, w, f, x, a, b)):
        return None
    bound = exp(rate * mean + (rate * (b - a)) ** 2 / 8)

    def proof(*proofs: Theorem) -> Theorem:
        prover, is_wide = space.theory.prover, Fact(b - a, True)
        wide = split(chord.fact, _from_chord(prover, (a, b - a, rate, mean, moment)), chord.proof(*proofs))
        if space.theory.quickly(is_wide):
            return wide
        constant = prover.theorem(Fact(bound - f), region(equation(x.form - mean)), _DEPTH)
        if constant is None:
            raise NotShownError
        return split(is_wide, wide, space.summed(w, Fact(bound - f), constant, is_wide.negated()))

    return Estimate(Fact((bound - moment).primitive), chord.lemmas, proof)


def _from_chord(prover: Prover, values: tuple[Form, ...]) -> Theorem:
    """The chord's mean is that of a law on the two ends, and the scalar search does the two-point case."""
    names = [variable(f"[{name}]") for name in ("low", "width", "rate", "mean", "moment", "chance", "reach")]
    low, width, rate, mean, moment, chance, reach = (x.form for x in names)
    mixture, exponent = 1 - chance + chance * exp(reach), chance * reach + reach * reach / 8
    logs, unit = Fact(exponent - log(mixture)), [Fact(chance), Fact(1 - chance)]
    if (proof := prover.theorem(logs, region(unit), _DEPTH)) is None:
        raise NotShownError
    two_point = Fact(exp(exponent) - mixture)
    proof = split(logs, from_logarithms(exp(exponent), mixture, logs), proof)
    proof = Scope(prover, region(unit), [*unit, two_point.negated()], {}).closed(proof)

    scaled = {names[-2]: (mean - low) / width, names[-1]: rate * width}
    start, is_wide = exp(rate * low), Fact(width, True)
    chord = Fact((start * replace(mixture, scaled) - moment) * width)
    denial, two_point = (
        Fact(moment - start * exp(replace(exponent, scaled)), True),
        two_point.replaced(scaled),
    )
    main = combine([denial, is_wide], [chord], [two_point, is_wide, Fact(start, True)])
    facts = [is_wide, Fact(mean - low), Fact(low + width - mean)]
    main = split(two_point, main, instance(proof, scaled))
    main = Scope(prover, region(facts), [*facts, chord, denial], {}).closed(main)
    return instance(main, dict(zip(names, values, strict=False)))
