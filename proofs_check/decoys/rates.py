"""Bounds made false by their rate, so that no constant would mend them."""

from sympy import Rational

from proofs_check.decoys.strengthening import decoy, scaled
from rsverify.bounds.symbols import A, D, H, T, gap, lam, n
from rsverify.papers.cascaded import layer_counts, upper_bounds
from rsverify.papers.tradeoff import rsq

_IN_T = {
    "cube-root": ("T^(1/3) may replace the square root.", T ** Rational(-1, 6)),
    "fourth-root": ("T^(1/4) may replace the square root.", T ** Rational(-1, 4)),
    "no-lambda": ("The factor lambda is not needed.", 1 / lam),
}
_IN_THE_GAP = {
    "no-gap": ("The factor 1/Delta_min is not needed.", gap),
    "no-exponential": ("H may replace (exp(|beta| H) - 1)/|beta|.", (H / D) ** 2),
    "neither": ("Neither 1/Delta_min nor the exponential factor is needed.", gap * (H / D) ** 2),
    "no-actions": ("The factor A is not needed.", 1 / A),
}
_IN_THE_LAYER = {
    "hundred": ("100^n may replace 4^n.", 25**-n),
    "no-gap": ("The factor 1/Delta_min^2 is not needed.", gap**2),
}
_FALSE_RATES = {
    rsq.repaired_theorem_11: _IN_T,
    upper_bounds.repaired_theorem_6_2: _IN_THE_GAP,
    layer_counts.lemma_b2: _IN_THE_LAYER,
    layer_counts.lemma_b3: _IN_THE_LAYER,
    layer_counts.repaired_lemma_b3: _IN_THE_LAYER,
}

DECOYS = [
    *(
        decoy(original, statement, kind, bound=scaled(original.id.removesuffix(".repaired"), factor))
        for original, rates in _FALSE_RATES.items()
        for kind, (statement, factor) in rates.items()
    ),
]
