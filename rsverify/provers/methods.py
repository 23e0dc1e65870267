"""The methods for a goal about plain numbers, in the order in which they are tried."""

from rsverify.provers import cover, monotonicity, piecewise, polynomials, rewriting, substitutions, tangents
from rsverify.provers.goals import Prover

_REDUCTIONS = (
    piecewise.use_equation,
    piecewise.open_piecewise,
    rewriting.tidy_facts,
    polynomials.clear_quickly,
    substitutions.name_atom,
    rewriting.simplify,
)
_RULES = (
    (0, substitutions.remove_roots),
    (1, polynomials.discriminant),
    (1, polynomials.order_variables),
    (1, tangents.tangent),
    (1, monotonicity.monotone),
    (1, monotonicity.concave),
    (1, polynomials.factorise),
    (1, substitutions.name_square),
    (1, polynomials.square),
    (1, polynomials.subtract_fact),
    (1, polynomials.enumerate_integer),
    (1, cover.cover_line),
    (1, polynomials.take_logarithms),
    (2, monotonicity.split_at_turn),
    (2, substitutions.name_argument),
    (2, polynomials.contrapose),
    (2, cover.cover_box),
)


def new_prover() -> Prover:
    return Prover(_REDUCTIONS, _RULES)
