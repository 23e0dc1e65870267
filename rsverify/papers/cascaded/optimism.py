"""Optimism of RSVI2 and RSQ2: Section 5, and Lemmas D.2 and D.3."""

from dataclasses import replace

from rsverify.agents import Spec, reference_agent, rules
from rsverify.arithmetic import Exact, Number, rational
from rsverify.claims import (
    About,
    Fault,
    Relation,
    all_of,
    at_least,
    at_most,
    claim,
    integers,
    reals,
    samples,
)
from rsverify.claims.theorems import stated
from rsverify.papers import q_learning
from rsverify.papers.optimistic_runs import (
    escapes_the_trap,
)
from rsverify.papers.runs import DELTA
from rsverify.papers.sizes import BETA, SIZES
from rsverify.papers.stalls import START_INPUTS, ZERO_START_CEILING, idle_mdp, zero_start_ceiling
from rsverify.papers.tradeoff.citations import RATE_CLAIMS
from rsverify.papers.traps import TRAP_INPUTS, Trap, replayed_fall
from rsverify.papers.value_iteration import MODEL_IN_WORDS, optimism
from rsverify.planning import solve

SEEKING_TRAP, AVERSE_TRAP = Trap("rsq2", "1/3", "1/200000"), Trap("rsq2-optimistic", "-1/3", "1/200000")
_REPAIRED_AGENT = (
    "The repaired agent starts at H - h + 1 for both signs, averages an unclipped accumulator, and clips "
    "only when it reads Q."
)
REPAIR_IN_WORDS = f"{_REPAIRED_AGENT} c is 1."
_REPAIRED_MODEL = f"{_REPAIRED_AGENT} {q_learning.MODEL_IN_WORDS}"
_OPTIMISM = About(
    title="Optimism of RSQ2",
    place="Section 5, Algorithm 2",
    latex=r"P(Q_h^k \ge Q_h^*, V_h^k \ge V_h^* \text{ for all } k, h, s, a) \ge 1 - \delta",
    uses=RATE_CLAIMS,
)
_LOST_OPTIMISM = replace(
    _OPTIMISM,
    reading="The paper calls the estimates optimistic, and its proofs need that throughout a run. Equation "
    "(5.4) averages G, which the display after (5.6) has clipped.",
    scope="For every bonus constant, on an MDP with a transition that is rare for the given K. Ordinary MDPs "
    "seldom show the fault.",
    fault=Fault.RESULT,
    repair="cascaded.rsq2-optimism.repaired",
)
_D3_READING = (
    "The text subtracts Q^k from itself, a slip for Q*. For beta < 0 the differences are reversed and the "
    "factor e^beta is absent. The term in alpha_t^0 vanishes, since t >= 1."
)
_REPLAYED = "Only the lower bound fails, and it does under every tie rule."
_LEMMA_D3 = About(
    title="Lemma D.3",
    place="Appendix D",
    latex=r"0 \le (e^{\beta Q_h^k} - e^{\beta Q_h^*})(s_h^k, a_h^k) \le 2\gamma_{h,t} + \sum_{i \le t} "
    r"\alpha_t^i e^{\beta} (e^{\beta V_{h+1}^{k_i}} - e^{\beta V_{h+1}^*})(s_{h+1}^{k_i})",
    reading=f"{_D3_READING} One event serves all episodes, as the proof of Lemma B.3 needs.",
    uses=RATE_CLAIMS,
)


@claim(
    "cascaded.bonus-decays",
    About(
        title="The doubly decaying bonus",
        place="Section 5, after (5.2)",
        latex=r"b_{h+1}(n) \le b_h(n), \qquad b_h(n + 1) \le b_h(n)",
        reading="`width` stands for the size times the logarithm under the root, so (5.5) is covered too.",
    ),
    beta=BETA,
    steps_left=integers(at_least=1),
    visits=integers(at_least=1),
    constant=reals(above=0),
    width=reals(above=0),
)
def bonus_decays(
    beta: Number, steps_left: Number, visits: Number, constant: Number, width: Number
) -> Relation:
    """The bonus falls with the step and with the number of visits."""

    def bonus(span: Number, count: Number) -> Number:
        return rules.bonus(beta, constant=constant, span=span, size=width, log_term=1, visits=count)

    return all_of(
        at_most(bonus(steps_left, visits), bonus(steps_left + 1, visits), "step"),
        at_most(bonus(steps_left, visits + 1), bonus(steps_left, visits), "visits"),
    )


lemma_d2 = stated(
    "cascaded.lemma-d.2",
    About(
        title="Lemma D.2",
        place="Appendix D",
        latex=r"P(V_h^k(s) \ge V_h^\pi(s) \text{ for all } k, h, s, \pi) \ge 1 - \delta/2",
        reading="The lemma names no algorithm, and is used only for RSVI2, so it is read for that one. For "
        "RSQ2 see cascaded.rsq2-optimism. The superscript n is read as any policy. Both printed cases say "
        f"the same of V. Section 5 calls Q optimistic too, so that is proved with it. {MODEL_IN_WORDS}",
    ),
    optimism,
    "With probability 1 - delta/2, RSVI2's Q and V are never below those of any policy.",
)


@claim("cascaded.rsq2-optimism", SEEKING_TRAP.against_optimism(_LOST_OPTIMISM), **TRAP_INPUTS)
def rsq2_is_optimistic(**inputs: Number) -> Relation:
    """With probability 1 - delta, RSQ2's Q and V never fall below the optimal ones."""
    return escapes_the_trap("rsq2", **inputs)


@claim(
    "cascaded.rsq2-optimism.start",
    replace(
        _LOST_OPTIMISM,
        title="The start for beta < 0",
        place="Algorithm 2, line 1",
        latex=r"V_1^1(s) \ge V_1^*(s)",
        reading="Line 1 sets Q and V to 0 when beta < 0. That is the largest exp(beta Q), but the least Q.",
        uses=(),
        counterexample={"beta": "-1/2"},
        scope="Algorithm 1 and the slides start at H - h + 1 for both signs, so this may be a slip. Mending "
        "it alone is not enough (cascaded.rsq2-optimism.clip).",
    ),
    beta=samples("1/2", "-1/2"),
)
def rsq2_starts_optimistic(beta: Exact) -> Relation:
    """RSQ2's first estimates are at least the optimal values."""
    spec = Spec(
        states=1,
        actions=2,
        horizon=1,
        episodes=1,
        beta=rational(beta),
        delta=DELTA,
        bonus_constant=rational(1),
    )
    # A starting value is a whole number, so nothing is lost in reading it as one.
    value = int(max(reference_agent("rsq2", spec).q_values()[0][0]))
    return at_least(value, solve(idle_mdp(1), beta).value)


@claim(
    "cascaded.rsq2-optimism.clip",
    AVERSE_TRAP.against_optimism(
        replace(
            _LOST_OPTIMISM,
            title="Optimism with only the start mended",
            reading="Not printed: half of the repair. The agent is rsq2-optimistic, which differs from RSQ2 "
            "only in its start for beta < 0.",
        )
    ),
    **TRAP_INPUTS,
)
def optimistic_start_suffices(**inputs: Number) -> Relation:
    """If it starts at H - h + 1 for both signs, RSQ2 is optimistic with probability 1 - delta."""
    return escapes_the_trap("rsq2-optimistic", **inputs)


repaired_rsq2_is_optimistic = stated(
    "cascaded.rsq2-optimism.repaired",
    replace(_OPTIMISM, title="Optimism of the repaired RSQ2", reading=_REPAIRED_MODEL),
    q_learning.optimism,
    "The repaired RSQ2 keeps Q >= Q* and V >= V* throughout with probability 1 - delta.",
)


@claim(
    "cascaded.lemma-d.3",
    SEEKING_TRAP.against_played_estimates(
        replace(
            _LEMMA_D3,
            reading=f"{_D3_READING} Each episode may have its own event, which is the weakest reading.",
            scope=f"{_REPLAYED} Some single episode breaks it with a chance of order 1/(c^2 log(K/delta)) or "
            "more, which exceeds a small delta. If one event must serve all episodes, as the proof of Lemma "
            "B.3 needs, delta = 1/10 fails too (cascaded.lemma-d.3.uniform). For beta < 0 the start at 0 "
            "breaks the lemma at every delta below 1 (cascaded.lemma-d.3.averse).",
            fault=Fault.RESULT,
            repair="cascaded.lemma-d.3.repaired",
        ),
        delta="1e-8",
    ),
    **TRAP_INPUTS,
    delta=SIZES["delta"],
)
def lemma_d3(**inputs: Number) -> Relation:
    """In any given episode, with probability 1 - delta, RSQ2's error at a pair that it plays again is at
    least 0, and at most its weighted bonuses plus the weighted errors of the next step."""
    episodes, chance = replayed_fall("rsq2", **inputs)
    label = f"the chance of an error below 0 in the worst of the first {episodes} episodes, from below"
    return at_most(chance / episodes, inputs["delta"], label)


@claim(
    "cascaded.lemma-d.3.uniform",
    SEEKING_TRAP.against_played_estimates(
        replace(
            _LEMMA_D3,
            title="Lemma D.3 for all episodes at once",
            scope=_REPLAYED,
            fault=Fault.RESULT,
            repair="cascaded.lemma-d.3.repaired",
        )
    ),
    **TRAP_INPUTS,
)
def uniform_lemma_d3(**inputs: Number) -> Relation:
    """With probability 1 - delta, the bounds of Lemma D.3 hold for RSQ2 in every episode."""
    _, chance = replayed_fall("rsq2", **inputs)
    return at_most(chance, DELTA, "the chance of an error below 0, from below")


@claim(
    "cascaded.lemma-d.3.averse",
    replace(
        _LEMMA_D3,
        title="Lemma D.3 for beta < 0",
        latex=r"0 \le (e^{\beta Q_h^*} - e^{\beta Q_h^k})(s_h^k, a_h^k)",
        reading="Checked at the first step of episode K, as (exp(beta Q) - 1)/beta, which increases with Q.",
        counterexample={"beta": "-1/2", "bonus_constant": 1, "episodes": 50_000},
        argument=ZERO_START_CEILING,
        scope="Starting at 0, RSQ2 never finds the reward. The lower bound then fails with certainty in "
        "every late episode, for any c.",
        fault=Fault.RESULT,
        repair="cascaded.lemma-d.3.repaired",
    ),
    **START_INPUTS,
)
def averse_lemma_d3(**inputs: Number) -> Relation:
    """For beta < 0, RSQ2's estimate of the pair that it plays in a given episode is at least Q*."""
    ceiling, optimum = zero_start_ceiling("rsq2", **inputs)
    return at_least(ceiling, optimum, "the estimate, from above")


upper_half_of_lemma_d3 = stated(
    "cascaded.lemma-d.3.upper",
    replace(
        _LEMMA_D3,
        title="The upper bound of Lemma D.3",
        latex=_LEMMA_D3.latex.removeprefix(r"0 \le "),
        reading=f"{_LEMMA_D3.reading} The bound enlarges the factor exp(beta r) in front of the next "
        "step's errors, which is sound only while they are not negative. So a run counts only if it keeps "
        f"V >= V*, which for beta < 0 the zero start rules out. {q_learning.MODEL_IN_WORDS}",
    ),
    q_learning.printed_upper_bound,
    "Except with probability delta, a run of the printed RSQ2 that stays optimistic obeys the upper bound of "
    "Lemma D.3.",
)


repaired_lemma_d3 = stated(
    "cascaded.lemma-d.3.repaired",
    replace(
        _LEMMA_D3, title="Lemma D.3 for the repaired RSQ2", reading=f"{_LEMMA_D3.reading} {_REPAIRED_MODEL}"
    ),
    q_learning.both_bounds,
    "The repaired RSQ2 obeys both bounds of Lemma D.3 in all episodes, with probability 1 - delta.",
)
