"""Ways to restate a goal about expectations as one about plain numbers, the cheapest first."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import sympy

from rsverify.claims.laws import Law
from rsverify.claims.paths import Path
from rsverify.claims.provers import Comparison
from rsverify.claims.tracing import ZERO


class Route(NamedTuple):
    target: Comparison
    hypotheses: list[Comparison]
    facts: Mapping[Comparison, Comparison | None]
    """Each fact on offer, with its form among the hypotheses, or None if it was substituted."""


def routes(goal: Comparison, path: Path, facts: list[Comparison]) -> Iterator[Route]:
    known = [lemma for law in path.laws for lemma in law.known]
    hypotheses = [*path.trace.hypotheses, *(known if goal.symbols & path.trace.random else [])]
    if path.unfolding is None:
        yield _using(facts, goal, hypotheses, [])
        for lemma in filter(None, (law.pointwise(goal) for law in path.laws)):
            yield Route(lemma, [*hypotheses, *known], {})
        return
    if not any(goal.symbols & set(law.moments.values()) for law in path.laws):
        yield _using([], goal, hypotheses, [])
    # In certainty equivalents the Bellman equations are sums, and monotone facts are linear.
    equivalents = {moment: form for law in path.laws for moment, form in _certainty_equivalents(law)}
    yield _using(
        facts, goal, hypotheses, [path.unfolding.v_definitions, path.unfolding.q_definitions, equivalents]
    )


def without_exponentials(comparison: Comparison) -> Comparison:
    """exp(b x) <= exp(b y) as x <= y or y <= x, if b has a known sign. Anything else is unchanged."""
    sides = [sympy.powsimp(side, combine="exp") for side in (comparison.left, comparison.right)]
    if all(side.is_negative for side in sides):
        sides = [-sides[1], -sides[0]]
    if not all(side == 1 or isinstance(side, sympy.exp) for side in sides):
        return comparison
    left, right = (ZERO if side == 1 else side.args[0] for side in sides)
    factors = sympy.Mul.make_args(sympy.factor_terms(sympy.expand(right - left)))
    scale = sympy.Mul(*(factor for factor in factors if factor.is_Symbol and factor.is_nonzero))
    left, right = sympy.expand(left / scale), sympy.expand(right / scale)
    if scale.is_positive:
        return Comparison(left, comparison.operator, right)
    return Comparison(right, comparison.operator, left) if scale.is_negative else comparison


def _using(
    facts: list[Comparison], goal: Comparison, hypotheses: list[Comparison], rewrites: list[dict]
) -> Route:
    forms: dict[Comparison, Comparison | None] = {}
    solved: list[dict] = []
    for fact in facts:
        pairs = ((fact.left, fact.right), (fact.right, fact.left)) if fact.operator == "==" else ()
        if solution := next(
            ({side: other} for side, other in pairs if side.is_Symbol and not other.has(side)), None
        ):
            solved.append(solution)
            forms[fact] = None

    def rewritten(comparison: Comparison) -> Comparison:
        left, operator, right = comparison
        for values in (*solved, *rewrites):
            left, right = left.xreplace(values), right.xreplace(values)
        return without_exponentials(Comparison(left, operator, right))

    forms |= {fact: rewritten(fact) for fact in facts if fact not in forms}
    return Route(rewritten(goal), [*map(rewritten, hypotheses), *filter(None, forms.values())], forms)


def _certainty_equivalents(law: Law) -> Iterator[tuple[sympy.Symbol, sympy.Expr]]:
    """Any positive moment is exp(b c) for exactly one real c, if b is not 0."""
    for atom, moment in law.moments.items():
        if isinstance(atom, sympy.exp):
            rate, outcome = atom.args[0].as_independent(*law.random, as_Add=False)
            if rate.is_nonzero:
                equivalent = sympy.Symbol(
                    f"C{law.name}[{outcome} at {rate}]".replace(" at beta]", "]"), real=True
                )
                yield moment, sympy.exp(rate * equivalent)
