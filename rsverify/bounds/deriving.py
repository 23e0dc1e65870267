"""What the derivations of any paper share."""

from dataclasses import replace

from sympy import Eq, Le, Symbol, simplify

from rsverify.bounds.lookup import find_bound
from rsverify.bounds.model import Bound, Derivation, Expression, Step
from rsverify.bounds.symbols import H, beta, c

REGRET, PRINTED = Symbol("Regret"), Symbol("Printed")


def inequality(left: Expression, right: Expression) -> Expression:
    return Le(left, right, evaluate=False)


def explicit_bound(printed: Bound, formula: Expression, setting: str, least_bonus: Expression) -> Bound:
    """`printed` with no hidden constant, for a bonus constant of `least_bonus` or more."""
    hypotheses = (*printed.hypotheses, c >= least_bonus)
    return replace(printed, formula=formula, setting=setting, hypotheses=hypotheses, hides_constant=False)


def as_limit(id: str, theorem_id: str) -> Derivation:
    """The constant is relative to the theorem's."""
    printed, theorem = find_bound(id), find_bound(theorem_id)
    reached = theorem.limit
    steps = [Step(f"Let beta tend to 0 in {theorem_id}, from either side.", Eq(Symbol("Limit"), reached))]
    if printed.hypotheses:
        reached = theorem.expression.subs(beta, 1 / H)
        reason = "D increases with |beta|, so on |beta| <= 1/H the theorem's bound is largest at the end."
        steps.append(Step(reason, Eq(Symbol("Largest"), reached)))
    constant = simplify(reached / printed.expression)
    steps.append(Step("Divide by the printed bound.", Eq(steps[-1].formula.lhs / PRINTED, constant)))
    return Derivation(id, tuple(steps), replace(printed, formula=reached), constant)
