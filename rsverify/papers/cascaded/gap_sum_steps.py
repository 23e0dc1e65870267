"""Appendix B.1: the steps of the proof of Lemma 6.5.

B is H |exp(beta H) - 1| / |beta|, and Z is an episode's sum of semi-normalised gaps less its mean.
"""

from collections.abc import Iterator
from fractions import Fraction
from itertools import accumulate

from rsverify.arithmetic import Number, exp, expm1, log, sqrt
from rsverify.claims import (
    About,
    Distribution,
    Fault,
    Relation,
    Stage,
    all_of,
    assume,
    at_least,
    at_most,
    between,
    claim,
    distributions,
    equal,
    integers,
    reals,
    stages,
)
from rsverify.claims.theorems import stated
from rsverify.mdp import MDP, Policy, build_mdp
from rsverify.mdp.strategies import betas, mdps, policies
from rsverify.papers.cascaded import gap_sum_proof
from rsverify.papers.stage_gaps import semi_gap
from rsverify.planning import all_trajectories, evaluate, exponential_regret, semi_normaliser

_PLACE = "Appendix B.1"
_WRONG_ON_ONE_BRANCH = build_mdp(
    [*((0, action, to, "1/2", 0) for action in (0, 1) for to in (0, 1)), (1, 0, 1, 1, 0), (1, 1, 1, 1, 1)],
    horizon=2,
)


def _sums_and_deviations(mdp: MDP, policy: Policy, beta: Number) -> Iterator[tuple[Number, Number]]:
    """The gap sum and Z of each trajectory."""
    mean, frozen = evaluate(mdp, policy, beta).exponential_regret, tuple(map(tuple, policy))
    for path in all_trajectories(mdp, policy):
        places = zip(
            range(mdp.horizon), path.states, accumulate(path.rewards, initial=Fraction(0)), strict=False
        )
        visited = (
            Stage(mdp=mdp, policy=frozen, step=h, state=s, reward_so_far=earned) for h, s, earned in places
        )
        total = sum(semi_gap(at.played, beta) for at in visited)
        yield total, total - mean


@claim(
    "cascaded.lemma-6.5.size",
    About(
        title="The size of Z",
        place=_PLACE,
        latex=r"|Z_k| \le \sum_h |\overline\Delta_h(s_h^k, a_h^k; \tau_{h-1}^k)|",
        counterexample={"mdp": _WRONG_ON_ONE_BRANCH, "policy": ((0, 0), (0, 0)), "beta": 1},
        scope="Only the middle of the chain: a trajectory that meets no gap has Z equal to minus the mean. "
        "The bound B that the proof goes on with is right.",
        fault=Fault.SLIP,
        repair="cascaded.lemma-6.5.size.repaired",
    ),
    mdp=mdps(min_actions=2),
    policy=policies,
    beta=betas(max_exponent=1),
)
def size(mdp: MDP, policy: Policy, beta: Number) -> Relation:
    """|Z| is at most the gap sum of its own episode."""
    return all_of(
        at_most(abs(deviation), total) for total, deviation in _sums_and_deviations(mdp, policy, beta)
    )


size_repaired = stated(
    "cascaded.lemma-6.5.size.repaired",
    About(
        title="The bound B",
        place=_PLACE,
        latex=r"|Z_k| \le B_\beta, \qquad \sum_h \overline\Delta_h \le B_\beta",
    ),
    gap_sum_proof.size,
    "Both |Z| and the gap sum of an episode are at most B.",
)


@claim(
    "cascaded.lemma-6.5.variance",
    About(
        title="The conditional variance",
        place=_PLACE + ", steps (i) and (ii)",
        latex=r"\mathbb{E}[(X - \mathbb{E}X)^2] \le \mathbb{E}X^2 \le B_\beta\, \mathbb{E}X",
        reading="X is an episode's gap sum, which is B times a share in [0, 1].",
    ),
    share=distributions(reals(at_least=0, at_most=1)),
    bound=reals(above=0),
)
def variance(share: Distribution, bound: Number) -> Relation:
    """The variance of an episode's gap sum is at most B times its mean, the exponential regret."""
    mean = share.expect(lambda x: bound * x)
    return between(
        share.expect(lambda x: (bound * x - mean) ** 2),
        share.expect(lambda x: (bound * x) ** 2),
        bound * mean,
    )


@claim(
    "cascaded.lemma-6.5.threshold",
    About(
        title="The threshold in Freedman's inequality",
        place=_PLACE,
        latex=r"u = \sqrt{2v\varsigma} + \frac{2B\varsigma}{3} \implies \frac{u^2}{2v + 2uB/3} \ge \varsigma",
        reading="Of the two forms given for v_i, the first is random; we take the second.",
    ),
    variance=reals(above=0),
    bound=reals(above=0),
    level=reals(above=0),
)
def threshold(variance: Number, bound: Number, level: Number) -> Relation:
    """At the threshold u_i, the tail of Lemma D.4 is at most exp(-level)."""
    u = sqrt(2 * variance * level) + 2 * bound * level / 3
    return at_least(u**2, level * (2 * variance + 2 * u * bound / 3))


@claim(
    "cascaded.lemma-6.5.range",
    About(
        title="The range of the exponential regret",
        place=_PLACE + ", step (i) of the peeling",
        latex=r"\mathcal{E}(K) \le K\, |e^{\beta H} - 1| / |\beta|",
        reading="Checked for one episode; both sides are sums over episodes.",
    ),
    at=stages(),
    beta=reals(nonzero=True),
)
def exponential_regret_range(at: Stage, beta: Number) -> Relation:
    """An episode's exponential regret is at most |exp(beta H) - 1| / |beta|."""
    best, own = at.optimal_value(beta), at.policy_value(beta)
    return all_of(
        at_most(0, own),
        at_most(best, at.steps_left),
        at_most(exponential_regret(best, own, beta=beta), expm1(beta * at.horizon) / beta),
    )


@claim(
    "cascaded.lemma-6.5.layer",
    About(
        title="Inside one layer",
        place=_PLACE + ", step (iii)",
        latex=r"\mathcal{G}_i \implies u_i \le U \ \text{ and } \ B_\beta\, \mathcal{E}(K) \le v_i",
        reading="`top` is the layer's upper end, 2^i |exp(beta H) - 1| / |beta|, so v_i is B times it and "
        "the exponential regret is `share` of it. The term 2 B level / 3 is common to u_i and U.",
    ),
    share=reals(at_least="1/2", at_most=1),
    top=reals(above=0),
    bound=reals(above=0),
    level=reals(above=0),
)
def layer(share: Number, top: Number, bound: Number, level: Number) -> Relation:
    """On a layer the random threshold is at least the fixed one, and the variance at most the fixed one."""
    regret = share * top
    return all_of(
        at_most(sqrt(2 * top * bound * level), 2 * sqrt(regret * bound * level)),
        at_most(bound * regret, bound * top),
    )


@claim(
    "cascaded.lemma-6.5.solve",
    About(
        title="Solving for the exponential regret",
        place=_PLACE,
        latex=r"x \le 2\sqrt{xB\varsigma} + y + \tfrac{2}{3}B\varsigma + B "
        r"\implies x \le 2y + \tfrac{16}{3}B\varsigma + 2B",
        reading="The last B covers the case of an exponential regret of at most B, since no gap is negative.",
    ),
    regret=reals(at_least=0),
    gaps=reals(at_least=0),
    bound=reals(above=0),
    level=reals(above=0),
)
def solve_for_regret(regret: Number, gaps: Number, bound: Number, level: Number) -> Relation:
    """The implicit bound on the exponential regret gives the explicit one, with its constants 2 and 16/3."""
    assume(at_most(regret, 2 * sqrt(regret * bound * level) + gaps + 2 * bound * level / 3 + bound))
    return at_most(regret, 2 * gaps + 16 * bound * level / 3 + 2 * bound)


@claim(
    "cascaded.lemma-6.5.scale",
    About(
        title="Both signs get one scale",
        place=_PLACE + ", last display",
        latex=r"\bar\psi_\beta\, |e^{\beta H} - 1| = e^{|\beta|H} - 1",
    ),
    beta=reals(nonzero=True),
    horizon=reals(at_least=1),
)
def scale(beta: Number, horizon: Number) -> Relation:
    """The semi-normaliser turns |exp(beta H) - 1| into exp(|beta| H) - 1."""
    return equal(semi_normaliser(beta, horizon) * abs(expm1(beta * horizon)), expm1(abs(beta) * horizon))


@claim(
    "cascaded.lemma-6.5.moment",
    About(
        title="A bound without layers",
        place=_PLACE,
        latex=r"\mathbb{E}\, e^{-X/B_\beta} \le \exp(-(1 - 1/e)\, \mathbb{E}X / B_\beta)",
        reading="This supports the repair. Multiplied over the episodes it gives, for every K, a regret of "
        "at most e/(e - 1) times the gap sum plus H log(2/delta) (exp(|beta| H) - 1)/|beta|.",
    ),
    share=distributions(reals(at_least=0, at_most=1)),
)
def exponential_moment(share: Distribution) -> Relation:
    """An episode's gap sum X, which lies in [0, B], has E exp(-X/B) at most exp(-(1 - 1/e) E X / B)."""
    slope = -expm1(-1)
    share.hint(lambda x: at_most(exp(-x), 1 - slope * x))
    drop = slope * share.expect(lambda x: x)
    return between(share.expect(lambda x: exp(-x)), 1 - drop, exp(-drop))


@claim(
    "cascaded.lemma-6.5.double-logarithm",
    About(
        title="The double logarithm from K = 3",
        place="Section 6.3",
        latex=r"\log(2/\delta) \le 8 \log(\log K / \delta) \qquad (K \ge 3)",
        reading="This supports the repair.",
    ),
    episodes=integers(at_least=3),
    delta=reals(above=0, at_most=1),
)
def double_logarithm(episodes: Number, delta: Number) -> Relation:
    """For K >= 3 the logarithm in Lemma 6.5 is at least an eighth of log(2/delta)."""
    return at_most(log(2 / delta), 8 * log(log(episodes) / delta))


expected_regret = stated(
    "cascaded.lemma-6.5.expected",
    About(
        title="Expected regret under the expected gap sum",
        place="Appendices B.2.1 and B.3.1",
        latex=r"\mathbb{E}[\mathcal{R}(K)] \le \mathbb{E}\sum_{k,h} \Delta_h(s_h^k, a_h^k; \tau_{h-1}^k)",
        reading="For any agent.",
        uses=("cascaded.lemma-b.1", "cascaded.lemma-d.1"),
    ),
    gap_sum_proof.expected,
)
