"""Lemmas 6 to 8: the error of one RSVI estimate, split into a sampling part and an inherited part."""

import numpy as np

from rsverify.arithmetic import Number, exp
from rsverify.claims import (
    About,
    Distribution,
    Relation,
    all_of,
    between,
    claim,
    distributions,
    integers,
    reals,
)
from rsverify.papers.rsvi_terms import (
    ALONG_RUNS,
    Terms,
    along_runs,
    clipped_estimate,
    everywhere,
)
from rsverify.papers.runs import Instance

PLACE, PROOF = "Proof of Theorem 2", "Proof of Lemma 8"
SHARE = reals(at_least=0, at_most=1)
_G1_LATEX = r"0 \le G_1 \le c_1 \frac{e^{|\beta| H} - 1}{|\beta|}"
_G2_LATEX = (
    r"V_{h+1}^k \ge V_{h+1}^\pi \Rightarrow "
    r"0 \le G_2 \le e^{|\beta| H} \mathbb{E}_{s'} [V_{h+1}^k - V_{h+1}^\pi]"
)

_RANGE_DOMAINS = {
    "seen": distributions(SHARE),
    "kernel": distributions(SHARE, SHARE),
    "bonus": reals(at_least=0),
    "steps_left": integers(at_least=1),
    "beta": reals(nonzero=True),
}
_RANGE = About(
    title="Lemmas 6 and 7",
    place=PLACE,
    latex=r"\min\{1, e^{\beta (H-h+1)}\} \le q_i \le \max\{1, e^{\beta (H-h+1)}\}, \quad i = 1, 2, 3",
    reading="The slides print it twice. The pair has been visited. The range of V^k is assumed here, and is "
    "the subject of tradeoff.clipping. At each next state r + V is a share of the H - h + 1 steps left; "
    "`seen` is its empirical law for V^k, and `kernel` its true joint law for V^k and V^pi.",
    uses=("tradeoff.lemma-1", "tradeoff.clipping"),
)


def _moments_in_range(
    seen: Distribution,
    kernel: Distribution,
    bonus: Number,
    steps_left: Number,
    beta: Number,
    *,
    top: Number = 1,
) -> Relation:
    """If r + V^k and r + V^pi lie in [0, H - h + 1] at every next state, then the clipped estimate q_1 and
    the true backups q_2 and q_3 lie between 1 and exp(beta (H - h + 1))."""
    rate = beta * steps_left
    moments = {
        "q_3": kernel.expect(lambda _, played: exp(rate * played)),
        "q_2": kernel.expect(lambda optimistic, _: exp(rate * optimistic)),
        "q_1": clipped_estimate(beta, seen.expect(lambda share: exp(rate * share)), bonus, steps_left),
    }
    low, high = (1, exp(rate * top)) if beta > 0 else (exp(rate * top), 1)
    return all_of(between(low, moment, high, name) for name, moment in moments.items())


lemma_6 = claim("tradeoff.lemma-6", _RANGE, **_RANGE_DOMAINS)(_moments_in_range)


def _errors_are_bounded(terms: Terms, size: float, power: float = 0.5) -> Relation:
    """Lemma 8 along one run, with `size` in the place of d."""
    errors, is_visited = terms.estimation_errors, terms.visits > 0
    bounds = terms.risk_factor * size * terms.widths_at_rate(power) / np.sqrt(terms.states)
    relations = [
        everywhere(0, errors, "G_1", is_visited),
        everywhere(errors, terms.error_constant * bounds, "G_1", is_visited),
    ]
    for values in (terms.optimal_values, terms.played_values):
        excess = terms.values - values
        inherited = terms.backed_up(terms.values) - terms.backed_up(values)
        is_covered = is_visited & (excess[:, 1:].min(axis=2) >= 0)[..., None, None]
        relations.append(everywhere(0, inherited, "G_2", is_covered))
        relations.append(everywhere(inherited, terms.growth * terms.mean_of_next(excess), "G_2", is_covered))
    return all_of(relations)


_LEMMA_8_STEPS = tuple(
    f"tradeoff.lemma-8.{step}"
    for step in ("decomposition", "deviation", "sampling-part", "inherited-part", "inherited-excess")
)


@claim(
    "tradeoff.lemma-8",
    About(
        title="Lemma 8",
        place=PLACE,
        latex=rf"{_G1_LATEX} d \sqrt{{\iota / N}}; \quad {_G2_LATEX}",
        reading="The stronger form is checked, with sqrt(S) for d = SA: that is what the proof gives and "
        "Theorem 2 quotes, and d would put (SA)^(3/2) into the theorem. One event serves all visited pairs. "
        "The constants are c_gamma = 1/sqrt(2) and c_1 = 2 c_gamma. Along runs, pi is the optimal policy and "
        "the played one.",
        uses=_LEMMA_8_STEPS,
    ),
    **ALONG_RUNS,
)
def lemma_8(instance: Instance, beta: Number, *, share: float = 1, power: float = 0.5) -> Relation:
    """With probability 1 - delta/2, the sampling part G_1 of every visited pair's error is nonnegative and of
    order d sqrt(iota/N) times the risk factor. The inherited part G_2 is controlled by the next step's
    excess.
    """
    return along_runs(
        instance, beta, lambda terms: _errors_are_bounded(terms, share * terms.states**0.5, power)
    )
