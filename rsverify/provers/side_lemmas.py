"""Lemmas about one sum, product or sequence, proved on the way: signs, bounds and Cauchy-Schwarz."""

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import partial
from itertools import combinations, product
from typing import TYPE_CHECKING

from rsverify.kernel.facts import Fact, normal, whole
from rsverify.kernel.forms import ONE, Atom, Form, exp, log, power, replace, total
from rsverify.provers import closed_forms, fold_laws, unrolling
from rsverify.provers.goals import attempt
from rsverify.provers.induction import as_hints
from rsverify.provers.ranges import Range
from rsverify.provers.rewriting import evident_sign, simplified
from rsverify.provers.scopes import Hints
from rsverify.provers.stepping import counters, stepwise
from rsverify.provers.theorems import Theorem, combine, from_powers, split, weight
from rsverify.provers.unfolding import is_regular, line_in, ratio, unknowns

if TYPE_CHECKING:
    from rsverify.provers.sequences import Sequences


_PowerBound = tuple[Callable[[Form, Form], Fact], Callable[[Form], Fact]]
"""A fact about x^n, and what it needs of x besides that x is not negative."""
_POWER_SIGNS: list[_PowerBound] = [
    (lambda x, n: Fact(power(x, n), True), lambda x: Fact(x, True)),
    (lambda x, n: Fact(power(x, n)), Fact),
    (lambda x, n: Fact(1 - power(x, n)), lambda x: Fact(1 - x)),
    (lambda x, n: Fact(power(x, n) - 1), lambda x: Fact(x - 1)),
]
_POWER_ESTIMATES: list[_PowerBound] = [
    (lambda x, n: Fact(exp(n * (x - 1)) - power(x, n)), Fact),
    (lambda x, n: Fact(power(x, n) - 1 - n * (x - 1)), Fact),
]


def signs(scope: "Sequences", part: Atom) -> Hints:
    """Its sign and, for a product or a recursive sequence, its side of 1."""
    if part.kind == "call":
        return _invariants(scope, part)
    if part.kind == "power":
        return _power_bounds(scope, part, _POWER_SIGNS)
    span = Range.of(scope, part)
    body, inner = span.body(part), span.inside(scope)
    if part.kind == "sum":
        for side in (1, -1):
            if proof := inner.glanced(Fact(body * side)):
                return _signed_sum(scope, span, body * side, proof)
        return {}
    if not is_regular(scope, span) or not inner.glanced(Fact(body)):
        return {}
    strict = bool(inner.glanced(Fact(body, True)))
    found: Hints = {Fact(part.form, strict): partial(fold_laws.positive_product, span, body, strict)}
    if scope.uses_laws:
        for smaller, larger in ((body, ONE), (ONE, body)):
            if inner.glanced(Fact(larger - smaller)):
                found[normal(Fact((part.form - 1) * (1 if larger is body else -1)))] = partial(  # type: ignore[index]
                    fold_laws.beside_one, span, body, larger is body
                )
    return found


def _power_bounds(scope: "Sequences", part: Atom, bounds: list[_PowerBound]) -> Hints:
    x, n = part.arguments
    if not scope.uses_laws or not all(map(scope.holds, (whole(n), Fact(n)))) or not scope.glanced(Fact(x)):
        return {}
    return {
        normal(bound(x, n)): partial(fold_laws.of_power, x, n, bound, Fact, need)  # type: ignore[misc]
        for bound, need in bounds
        if scope.glanced(need(x))
    }


def _estimated_power(scope: "Sequences", part: Atom, _: Fact) -> Iterator[Hints]:
    yield _power_bounds(scope, part, _POWER_ESTIMATES)


def _signed_sum(scope: "Sequences", span: Range, body: Form, proof: Theorem) -> Hints:
    value, first = span.sum(body), Fact(span.at(body, span.low), True)
    if is_regular(scope, span) and scope.holds(Fact(span.length - 1)) and (positive := scope.glanced(first)):
        larger = Fact(value - first.form)

        def strictly() -> Theorem:
            theorem = split(first, combine([Fact(-value)], [larger], [first]), positive)
            return split(larger, theorem, span.summed(scope, body, proof, span.low))

        return {Fact(value, True): strictly}
    return {Fact(value): partial(span.summed, scope, body, proof)}


def _invariants(scope: "Sequences", call: Atom) -> Hints:
    under_way = scope.prover.memory.setdefault("invariants", set())
    if call.name in under_way or not unrolling.is_recursive(scope, call):
        return {}
    guesses = [Fact(call.form, True), Fact(call.form), Fact(1 - call.form), Fact(call.form - 1)]
    if scope.holds(guesses[1]):
        return {}
    under_way.add(call.name)
    try:
        tries = (attempt(stepwise, scope, guesses, way, 0) for way in counters(scope, guesses[0]))
        return {normal(fact): proof for fact, proof in as_hints(next(filter(None, tries), {})).items()}  # type: ignore[misc]
    finally:
        under_way.remove(call.name)


def estimates(scope: "Sequences", part: Atom, goal: Fact) -> Iterator[Hints]:
    """Groups of facts that bound the part, the cheapest first."""
    ways = {
        "power": (_estimated_power,),
        "sum": (
            _simpler_terms,
            _summed_hypotheses,
            closed_forms.telescoped,
            closed_forms.integrated,
            _single_terms,
        ),
        "prod": (closed_forms.cancelling, _compared_products, _logarithm),
        "call": (unrolling.unrolled,),
    }
    for way in ways.get(part.kind, ()):
        found = way(scope, part, goal)
        while (group := attempt(next, found, None)) is not None:
            yield {normal(fact): proof for fact, proof in group.items()}  # type: ignore[misc]


def _simpler_terms(scope: "Sequences", part: Atom, _: Fact) -> Iterator[Hints]:
    """Sizes resolved, and roots and logarithms split, so that what does not vary comes out of the sum."""
    span = Range.of(scope, part)
    body, inner = span.body(part), span.inside(scope)
    sizes = [x for x in body.all_atoms if x.kind == "abs" and all(y.kind != "bound" for y in x.variables)]
    new = replace(
        body, {x: x.argument * k for x in sizes for k in (1, -1) if inner.holds(Fact(x.argument * k))}
    )
    if not unknowns(new):
        new = simplified(Fact(new), evident_sign(scope.prover, inner.where), {}).form
    proofs = {u: inner.shown(Fact(u)) for u in (new - body, body - new) if u}
    yield {Fact(span.sum(u)): partial(span.summed, scope, u, proof) for u, proof in proofs.items() if proof}


def _summed_hypotheses(scope: "Sequences", part: Atom, goal: Fact) -> Iterator[Hints]:
    """What is known of a factor of each term, times its coefficient, and added up.

    The coefficient is that in all the goal's sums over this range, or else that in the one sum.
    """
    span = Range(scope.new_variable(goal.form), *part.arguments[1:])
    inner, groups = span.inside(scope), goal.form.grouped(span.is_that_of)
    together = total(c * span.body(m[0][0]) for m, c in groups.items() if len(m) == 1 and m[0][1] == 1)
    for body in [together] * (len(groups.keys() - {()}) > 1) + [span.body(part)]:
        for factor in unknowns(span.body(part)):
            found, ours = Hints(), line_in(body, factor)
            for fact in inner.facts_about(factor):
                multiples = [ONE] if body.terms.keys() <= fact.form.terms.keys() else []
                if ours and (theirs := line_in(fact.form, factor)) and not multiples:
                    multiples = [ratio(ours[0], theirs[0]) * side for side in (1, -1)]
                if multiple := next((u for u in multiples if inner.glanced(Fact(u))), None):
                    found[Fact(span.sum(multiple * fact.form))] = partial(
                        _weighted, scope, span, multiple, fact
                    )
            yield found


def _weighted(scope: "Sequences", span: Range, multiple: Form, fact: Fact) -> Theorem:
    each = multiple * fact.form
    return span.summed(scope, each, combine([Fact(-each, True)], [Fact(multiple), Fact(fact.form)]))


def _single_terms(scope: "Sequences", part: Atom, goal: Fact) -> Iterator[Hints]:
    """A sum with no negative term is at least the term that the goal speaks of."""
    span = Range.of(scope, part)
    body = span.body(part)
    if proof := span.inside(scope).glanced(Fact(body)):
        calls = (call for call in unknowns(goal.form) if call.kind == "call")
        for place in dict.fromkeys([*(u for call in calls for u in call.arguments), span.low, span.high]):
            if scope.holds(Fact(place - span.low)) and scope.holds(Fact(span.high - place)):
                yield {
                    Fact(part.form - span.at(body, place)): partial(span.summed, scope, body, proof, place)
                }


def _compared_products(scope: "Sequences", part: Atom, goal: Fact) -> Iterator[Hints]:
    """Against another product in the goal, or against bounds that are known for each factor."""
    span = Range(scope.new_variable(goal.form), *part.arguments[1:])
    body, inner = span.body(part), span.inside(scope)
    others = [span.body(x) for x in unknowns(goal.form) if x.kind == "prod" and x.arguments[1:] == span[1:]]
    for call in unknowns(body):
        ours, lines = line_in(body, call), (line_in(fact.form, call) for fact in inner.facts_about(call))
        others += [ours[1] - ours[0] * line[1] / line[0] for line in lines if ours and line]
    for other in others if is_regular(scope, span) else ():
        for smaller, larger in ((body, other), (other, body)):
            if other != body and inner.glanced(Fact(larger - smaller)) and inner.glanced(Fact(smaller)):
                fact = Fact(span.product(larger) - span.product(smaller))
                yield {fact: partial(fold_laws.larger_product, span, smaller, larger)}


def _logarithm(scope: "Sequences", part: Atom, _: Fact) -> Iterator[Hints]:
    """A product of positive factors is the exponential of a sum, and below that of a simpler one."""
    span = Range.of(scope, part)
    body = span.body(part)
    if is_regular(scope, span) and span.inside(scope).glanced(Fact(body)):
        fact = Fact(exp(span.sum(body) - span.length) - part.form)
        yield dict([fold_laws.counted(span, fact, partial(fold_laws.below_exponential, span, body))])
    if is_regular(scope, span) and span.inside(scope).glanced(Fact(body, True)):
        excess = part.form - exp(span.sum(log(body)))
        yield {Fact(excess * side): partial(fold_laws.logarithm, span, body, side < 0) for side in (1, -1)}


def cauchy_schwarz(scope: "Sequences", goal: Fact) -> Hints:
    """(sum w)^2 <= (sum u)(sum v), for sums in sight whose terms have w^2 = u v. One may be a count."""
    found = Hints()
    parts = [x for fact in (goal, *scope.ground) for x in unknowns(fact.form) if x.kind == "sum"]
    for ends in dict.fromkeys(part.arguments[1:] for part in parts):
        span = Range(scope.new_variable(goal.form), *ends)
        bodies = dict.fromkeys([*(span.body(x) for x in parts if span.is_that_of(x)), ONE])
        for (u, v), w in product(combinations(bodies, 2), bodies):
            if w * w == u * v and all(span.inside(scope).glanced(Fact(x)) for x in (u, v)):
                fact = Fact(span.sum(u) * span.sum(v) - span.sum(w) ** 2)
                proof: Callable[[], Theorem] = partial(_cauchy_schwarz, scope, span, u, v, w)
                if is_regular(scope, span):
                    fact, proof = fold_laws.counted(span, fact, proof)
                found[normal(fact)] = proof  # type: ignore[index]
                if w != ONE:
                    root = (fact.form + span.sum(w) ** 2) ** Fraction(1, 2)
                    rooted = partial(from_powers, root, span.sum(w), 2, False)
                    found[Fact((root - span.sum(w)).primitive)] = partial(_resting, fact, rooted, proof)
    return found


def _resting(fact: Fact, user: Callable[[], Theorem], proof: Callable[[], Theorem]) -> Theorem:
    return split(fact, user(), proof())


def _cauchy_schwarz(scope: "Sequences", span: Range, u: Form, v: Form, w: Form) -> Theorem:
    """The sum of u t^2 - 2 w t s + v s^2 is never negative. Three choices of t and s cover every case."""
    left, right, mixed = map(span.sum, (u, v, w))
    denial, two = Fact(mixed**2 - left * right, True), weight(2)
    choices = ((mixed, left), (right, mixed), (mixed, ONE))
    bodies = [u * t * t - w * t * s * 2 + v * s * s for t, s in choices]
    first, second, third = (Fact(span.sum(body)) for body in bodies)
    theorem = combine(
        [denial, third],
        [(Fact(mixed), 2), first],
        [second],
        [two, denial, denial],
        [two, denial, Fact(left), Fact(right)],
    )
    for (t, s), body in zip(choices, bodies, strict=True):
        below = Fact(-body, True)
        each = combine(
            [below, below],
            [two, below, Fact(u), (Fact(t), 2)],
            [two, below, Fact(v), (Fact(s), 2)],
            [(Fact(u * t * t - v * s * s), 2)],
        )
        theorem = split(Fact(span.sum(body)), theorem, span.summed(scope, body, each))
    return theorem
