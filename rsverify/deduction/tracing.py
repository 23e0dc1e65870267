"""Run the package's own formulas, such as the agents' rules, on the expressions of a written proof."""

from collections.abc import Callable
from typing import Any

from rsverify.arithmetic.functions import symbolically
from rsverify.terms.notation import Expr, Prop, apply, both, branches, implies


def traced(formula: Callable[[], Any], *, nonzero: Expr | None = None) -> Expr:
    """The formula may ask whether `nonzero` is 0."""
    token = branches.set({} if nonzero is None else {(nonzero == 0).term: False})
    try:
        with symbolically(apply):
            return formula()
    finally:
        branches.reset(token)


def by_sign(beta: Expr, statement: Callable[[], Prop]) -> Prop:
    """The statement for each sign of beta, on which its code may branch."""

    def case(is_positive: bool) -> Prop:
        token = branches.set(
            {(beta > 0).term: is_positive, (beta < 0).term: not is_positive, (beta == 0).term: False}
        )
        try:
            with symbolically(apply):
                return implies(beta > 0 if is_positive else beta < 0, statement())
        finally:
            branches.reset(token)

    return both(case(True), case(False))
