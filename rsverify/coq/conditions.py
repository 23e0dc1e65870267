"""Between a statement's conditions and the signs that a scope knows."""

from collections.abc import Sequence

from rsverify.coq.expressions import Expression, node
from rsverify.coq.kinds import NONNEGATIVE, POSITIVE, Kind, for_power
from rsverify.coq.normalising import relent_argument
from rsverify.coq.scopes import Scope
from rsverify.coq.statements import Condition

_LEMMAS = {"has_power": ("exists_elim", "exists_intro"), "finite": ("relent_intro", "relent_elim")}
"""From the signs to the condition, and back."""


def signs(condition: Condition) -> list[tuple[Expression, Kind]]:
    op, args = condition.op, condition.args
    if op == "whole":
        return [(node("floor", *args) - args[0], NONNEGATIVE)]
    if op in ("has_power", "finite"):
        return [
            (
                node("power_exists", *args) if op == "has_power" else relent_argument(args[1], args[0]),
                POSITIVE,
            )
        ]
    rise = args[1] - args[0]
    if op == "eq":
        return [(rise, NONNEGATIVE), (-rise, NONNEGATIVE)]
    return [(node("Rabs", rise) if op == "ne" else rise, NONNEGATIVE if op == "le" else POSITIVE)]


def sign_proofs(scope: Scope, condition: Condition, proof: str) -> dict[Expression, str]:
    op, args = condition.op, condition.args
    premises = [scope.show(x, NONNEGATIVE) for x in args] if op == "finite" else []
    lemmas = (_LEMMAS[op][1],) if op in _LEMMAS else (f"{op}_elim", "eq_elim_back")
    pairs = zip(signs(condition), lemmas, strict=False)
    return {expression: scope.let(lemma, *args, *premises, proof) for (expression, _), lemma in pairs}


def suppose(scope: Scope, condition: Condition, proof: str) -> None:
    proofs = sign_proofs(scope, condition, proof)
    for expression, kind in signs(condition):
        scope.assume(expression, kind, proofs[expression])


def show(scope: Scope, condition: Condition) -> str:
    op, args = condition.op, condition.args
    if op == "has_power" and (n := scope.normal(args[1])[0].rational) is not None and (kind := for_power(n)):
        scope.assume(args[0], kind, scope.show(args[0], kind))
    premises = [scope.show(args[0], NONNEGATIVE)] if op == "finite" else []
    premises += [scope.show(*sign) for sign in signs(condition)]
    return scope.let(_LEMMAS[op][0] if op in _LEMMAS else f"{op}_intro", *args, *premises)


def conjunction(proofs: Sequence[str]) -> str:
    return (
        "".join(f"(conj {proof} " for proof in proofs[:-1])
        + (proofs[-1] if proofs else "I")
        + ")" * (len(proofs) - 1)
    )
