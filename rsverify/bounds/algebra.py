"""The moves that the derivations make, each carried out by sympy."""

from collections.abc import Mapping

from sympy import Dummy, Function, expand, factor, oo, rsolve, simplify, solve, summation

from rsverify.bounds.model import Expression
from rsverify.errors import UndecidedError


def unrolled_weight(growth: Expression, step: Expression) -> Expression:
    """The weight of u_step in x_1, once x_h <= u_h + growth x_(h+1) is unrolled down to x_(H+1) = 0."""
    weight, index, ratio = Function("weight"), Dummy(integer=True), Dummy(positive=True)
    solution = rsolve(weight(index + 1) - ratio * weight(index), weight(index), {weight(1): 1})
    return simplify(solution).subs({index: step, ratio: growth})


def azuma_deviation(terms: Expression, half_range: Expression, log_odds: Expression) -> Expression:
    """What a martingale exceeds with probability at most exp(-log_odds), by Azuma and Hoeffding."""
    deviation = Dummy(positive=True)
    (solution,) = solve(deviation**2 / (2 * terms * half_range**2) - log_odds, deviation)
    return solution


def largest_count(count: Expression, level: Expression, total: Expression) -> Expression:
    """A bound on `count`, given level * count <= total = a + b sqrt(count).

    The square of the positive root is at most the sum of both roots' squares, which is free of radicals.
    """
    positive, root = Dummy(positive=True), Dummy()
    quadratic = (level * count - total).subs(count, positive**2).subs(positive, root)
    offset, slope = Dummy(), Dummy()
    roots = solve(root**2 - slope * root - offset, root)
    leading, linear, constant = quadratic.as_poly(root).all_coeffs()
    squares = expand(sum(solution**2 for solution in roots))
    return squares.subs({slope: factor(-linear / leading), offset: factor(-constant / leading)})


def peeling_sum(count: Expression, level: Expression, least: Expression) -> Expression:
    """The sum over the layers [2^(n-1) least, 2^n least) of upper end times `count` at the lower end."""
    layer = Dummy(integer=True, positive=True)
    scale, shape = (2**layer * least * count.subs(level, 2 ** (layer - 1) * least)).as_independent(
        layer, as_Add=False
    )
    series = summation(simplify(shape), (layer, 1, oo))
    if not series.is_finite:
        raise UndecidedError(f"the peeling series of {count} has no finite sum")
    return scale * series


def supremum(ratio: Expression, floors: Mapping[Expression, Expression], *, free: Expression) -> Expression:
    """The largest value of `ratio` when each variable is at least its floor; `free` stays a symbol.

    It is at the corner if every term is a positive monomial in which no exponent is positive.
    """
    variables = ratio.free_symbols - {free}
    for monomial, coefficient in expand(ratio).as_coefficients_dict(*variables).items():
        if not simplify(coefficient).is_positive:
            raise UndecidedError(f"the coefficient {coefficient} of {monomial} is not known to be positive")
        for base, exponent in monomial.as_powers_dict().items():
            if base != 1 and not (base in floors and exponent.is_negative):
                raise UndecidedError(f"the ratio is not bounded: its term in {monomial} grows with {base}")
    return ratio.subs(floors)
