"""The domains of the parameters that the sources' bounds share."""

from rsverify.arithmetic import Number, expm1
from rsverify.claims import integers, reals

BETA = reals(nonzero=True)
SIZES = {
    **dict.fromkeys(("horizon", "states", "actions", "episodes"), integers(at_least=1)),
    "delta": reals(above=0, at_most=1),
}


def value_range(beta: Number, horizon: Number) -> Number:
    """D = (exp(|beta| H) - 1)/|beta|, which the slides call lambda_0."""
    return expm1(abs(beta) * horizon) / abs(beta)
