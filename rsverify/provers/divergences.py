"""Estimates for two laws on one space: Gibbs, Pinsker, Bretagnolle-Huber, and the change of a mean."""

from collections.abc import Iterator
from fractions import Fraction
from itertools import combinations, permutations

from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import ONE, ZERO, Form, absolute, exp, replace
from rsverify.provers.cauchy import product_bound
from rsverify.provers.goals import outermost
from rsverify.provers.outcomes import Estimate, Guess, Outcomes, slope

_HALF = Fraction(1, 2)


def add_distances(space: Outcomes) -> None:
    """A relative entropy is used by way of the total variation or, in an exponent, of the affinity."""
    if any(part.kind == "log" for body in space.bodies.values() for part in body.atoms):
        for p, q in combinations(space.weights, 2):
            space.add(absolute(p - q))
            if any(part.kind == "exp" and outermost(part.argument) for part in space.goal.form.all_atoms):
                space.add(p**_HALF * q**_HALF)


def smooth(form: Form) -> Form:
    """The form where no chance is 0, without its kinks."""
    signs = {part: ONE for part in form.all_atoms if part.kind == "sign"}
    return replace(form, signs | {part: ZERO for part in form.atoms if part.kind == "abs"})


def at_balance(space: Outcomes, form: Form) -> Form:
    return replace(form, {w.atoms[0]: ONE for w in space.weights})


def shifts(space: Outcomes) -> Iterator[Guess]:
    """A change of law moves a mean by at most its range times the total variation."""
    for (p, f), (q, g) in permutations(space.terms, 2):
        for low, high in permutations(space.corners(f), 2) if f == g and ONE not in (p, q) else ():
            yield ONE, (high - low) * absolute(p - q) - (p - q) * (f * 2 - low - high)
    for p, q in combinations(space.weights, 2):
        yield ONE, p + q - absolute(p - q)


def _divergences(space: Outcomes) -> Iterator[tuple[Form, Form, Form, Form, Form]]:
    """Each term q f(p/q): p, q, the term, what is left of it over its tangent at p = q, and a linear form.

    The last two multiply to (p - q)^2 up to the third order, which is how Pinsker's inequality is proved.
    """
    for p, q in combinations(space.weights, 2):
        bodies = [body for body in space.bodies.values() if set(outermost(body)) <= {*p.atoms, *q.atoms}]
        # A logarithm of a ratio is kept as two sums.
        logs = [body for body in bodies if any(part.kind == "log" for part in body.atoms)]
        for body in (*bodies, *(first - second for first, second in combinations(logs, 2))):
            forms = [smooth(body)]
            for _ in range(3):
                forms.append(slope(forms[-1], p.atoms[0]))
            value, first, second, third = (at_balance(space, form) for form in forms)
            if second.rational and replace(forms[0], {p.atoms[0]: q}) == value * q:
                excess = (body - value * q - first * (p - q)) * 2 / second
                yield p, q, body / second, excess, q - (p - q) * third / (second * 3)


def divergence_bounds(space: Outcomes) -> Iterator[Estimate | None]:
    for p, q, body, excess, line in _divergences(space):
        yield space.estimate(ONE, Fact(excess))
        yield from product_bound(space, excess, line, absolute(p - q))
        if any(part.kind == "log" for part in body.atoms) and (mean := space.total(body)) is not None:
            # Jensen's inequality for the root of the likelihood ratio, as a function of its logarithm.
            for w in (p, q):
                tangent = exp(-mean / 2) * (w - (body - mean * w) / 2)
                yield space.estimate(ONE, Fact(p**_HALF * q**_HALF - tangent))


def comparable_terms(space: Outcomes) -> list[Form]:
    """What else Cauchy-Schwarz may be applied to: each divergence, and the smaller and larger chance."""
    pairs = combinations(space.weights, 2)
    extremes = [(p + q + absolute(p - q) * side) / 2 for p, q in pairs for side in (1, -1)]
    return [*(excess for *_, excess, _ in _divergences(space)), *extremes]
