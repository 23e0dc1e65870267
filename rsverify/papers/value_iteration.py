"""RSVI and RSVI2 as agents/rules.py has them, and the proof that their estimates are optimistic."""

from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from rsverify.agents import rules
from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Reason
from rsverify.deduction.settings import Lemma, Line, Setting
from rsverify.deduction.tracing import by_sign, traced
from rsverify.kernel.cited import agrees, mean, v, w
from rsverify.papers import backups
from rsverify.papers.backups import REFLECTS
from rsverify.papers.confidence import CONFIDENT, accurate, c, delta, iota, radius, stays_near
from rsverify.papers.enumerated_runs import probing_runs
from rsverify.papers.episodes import H, P, S, a, adds_to_one, h, k, policy, policy_is_known, r, s, stage, t, x
from rsverify.papers.visits import is_visits, seen, visits, y
from rsverify.terms.notation import (
    Expr,
    Prop,
    between,
    both,
    each,
    exp,
    implies,
    log,
    maximum,
    sqrt,
    symbols,
    total,
    unknown,
)

if TYPE_CHECKING:
    from rsverify.papers.value_tables import Table

MODEL_IN_WORDS = (
    "It is proved for every MDP with rewards r(h, s, a) in [0, 1], any start states, any rule for ties and "
    "every bonus constant c >= 1/sqrt(2), such as the default. The agent may use finitely many coin tosses."
)
beta, b, q, L, root = symbols("beta b q L root")
Q, V, span = unknown("Q", k, h, s, a, w), unknown("V", k, h, s, w), unknown("span", h)
steps_left = H - h + 1
GOOD = accurate > 0
RISK = (exp(abs(beta) * H) - 1) / abs(beta)


def later(values: Expr) -> Expr:
    """The reward, and then the value of the next state t."""
    return r + values.at(h=h + 1, s=t)


def backup_of(values: Expr, backup: Expr) -> Prop:
    return exp(beta * backup) == total(t, P * exp(beta * later(values)))


def about_backups(lemma: Line, **values: object) -> Reason:
    return lemma.applied(n=S, p=(t, P), **values)


AGENT = CONFIDENT.extended(beta)
AGENT.suppose("beta is not 0.", beta != 0)
AGENT.suppose(
    "The bonus spans H steps (RSVI), the steps that are left (RSVI2), or any number between.",
    each(h, between(steps_left, span, H)),
    usual=True,
)
count, is_count = AGENT.define(
    "The visits, or 1 if there are none.", "count", k, h, s, a, w, maximum(visits, 1)
)
AGENT.have("That is at least 1.", each(k, h, s, a, w, count >= 1), is_count, usual=True)
_TARGET = traced(lambda: rules.target(beta, r, exp(beta * V.at(h=h + 1, s=t))))
estimate, is_estimate = AGENT.define(
    "The sample mean of the targets.",
    "estimate",
    k,
    h,
    s,
    a,
    w,
    total(t, rules.sample_mean([(seen, _TARGET)], count)),
)
bonus, is_bonus = AGENT.define(
    "The bonus.",
    "bonus",
    k,
    h,
    s,
    a,
    w,
    traced(lambda: rules.bonus(beta, constant=c, span=span, size=S, log_term=iota, visits=count)),
)


def _updated(value: Expr, mean: Expr, bonus: Expr, steps: Expr) -> Prop:
    return by_sign(
        beta,
        lambda: (
            exp(beta * value) == rules.clip(beta, rules.optimistic(beta, mean, bonus), rules.cap(beta, steps))
        ),
    )


_of_the_agent = partial(AGENT.suppose, probes=partial(probing_runs, "rsvi", "rsvi2"))
updates = _of_the_agent(
    "At a visited pair, Q is the estimate, moved by the bonus and clipped.",
    each(k, h, s, a, w, implies(visits >= 1, _updated(Q, estimate, bonus, steps_left))),
)
starts = _of_the_agent(
    "At any other pair it is the cap.",
    each(k, h, s, a, w, implies(visits < 1, exp(beta * Q) == traced(lambda: rules.cap(beta, steps_left)))),
)
ends = _of_the_agent("V is 0 after the last step.", each(k, s, w, V.at(h=H + 1) == 0))
is_value = _of_the_agent("Before that it is Q at the policy's action.", each(k, h, s, w, Q.at(a=policy) == V))


def _is_best(value: Expr, other: Expr) -> Prop:
    return by_sign(
        beta, lambda: exp(beta * value) == rules.best(beta, [exp(beta * value), exp(beta * other)])
    )


_IS_GREEDY = _of_the_agent(
    "That action is greedy, with any rule for ties.", each(k, h, s, a, w, _is_best(V, Q))
)


def _by_sign_lemma(hypothesis: Prop, rule: Prop, conclusion: Prop) -> Lemma:
    """`rule` has a case for each sign of beta, and each case gives the conclusion."""
    cases = (map(Prop, case.args) for case in rule.term.args)
    return Lemma(both(*(implies(both(sign, hypothesis, case), conclusion) for sign, case in cases)))


_BEST = _by_sign_lemma(both(), _is_best(x, y), y <= x)
is_greatest = AGENT.have(
    "So V is the greatest Q.", each(k, h, s, a, w, Q <= V), _IS_GREEDY, _BEST.applied(x=V, y=Q)
)

INJECTIVE = Lemma(implies((beta != 0) & (exp(beta * x) == exp(beta * y)), x == y))
at_cap = AGENT.have(
    "Q starts at the number of steps left.",
    each(k, h, s, a, w, implies(visits < 1, steps_left == Q)),
    starts,
    INJECTIVE.applied(x=Q, y=steps_left),
)
_CLIPPED = _by_sign_lemma(both(b >= 0, L >= 0, y / beta >= 1 / beta), _updated(x, y, b, L), between(0, x, L))


@AGENT.line(
    each(k, h, s, a, w, implies(visits >= 1, estimate == total(t, seen * exp(beta * later(V))) / visits))
)
def _is_sample_mean(proof: Proof) -> object:
    """At a visited pair, the estimate is the sample mean of exp(beta (r + V))."""
    return is_estimate, proof.have(count == visits, is_count)


@AGENT.line(each(k, h, s, a, w, bonus == c * abs(exp(beta * span) - 1) * sqrt(S * iota / count)))
def is_printed_bonus(proof: Proof) -> object:
    """The bonus is the printed one."""
    return is_bonus


def _q_in_range(proof: Proof, next_values: Reason) -> None:
    with proof.proving(implies(visits >= 1, between(0, Q, steps_left))) as visited:
        visited.summed(
            t,
            seen / beta <= seen * exp(beta * later(V)) / beta,
            backups.RISES.applied(x=0, y=later(V)) * seen,
            next_values,
        )
        above = visited.have(visits / beta <= total(t, seen * exp(beta * later(V))) / beta, is_visits)
        visited.have(estimate / beta >= 1 / beta, above * (1 / visits), _is_sample_mean)
        visited.have(bonus >= 0, is_printed_bonus)
        visited.by(updates, _CLIPPED.applied(x=Q, y=estimate, b=bonus, L=steps_left))
    proof.by(at_cap)


@AGENT.line(each(k, stage, s, w, between(0, V, steps_left)), induction=H + 1 - h, usual=True)
def v_in_range(proof: Proof) -> object:
    """V lies between 0 and the number of steps left."""
    proof.have(implies(h > H, V == 0), ends)
    with proof.proving(implies(h <= H, between(0, V, steps_left))) as before_the_end:
        with before_the_end.proving(each(a, between(0, Q, steps_left))) as any_action:
            _q_in_range(any_action, proof.earlier.at(h=h + 1, s=t))
        before_the_end.by(is_value, any_action.at(a=policy))
    return ()


@AGENT.line(each(k, h, s, a, w, between(0, Q, steps_left)), usual=True)
def q_in_range(proof: Proof) -> object:
    """So does Q."""
    _q_in_range(proof, v_in_range.at(h=h + 1, s=t))
    return ()


true_mean, is_true_mean = AGENT.define(
    "The true mean of the targets.", "true_mean", k, h, s, a, w, total(t, P * exp(beta * later(V)))
)


@AGENT.line(each(k, h, s, a, w, true_mean > 0), usual=True)
def _is_positive(proof: Proof) -> object:
    """It is positive."""
    return is_true_mean, sums.jensen.applied(n=S, p=(t, P), f=(t, beta * later(V))), adds_to_one


backup, _is_backup = AGENT.define("The true backup of V.", "backup", k, h, s, a, w, log(true_mean) / beta)
is_backup = AGENT.have(
    "It obeys the Bellman equation.", each(k, h, s, a, w, backup_of(V, backup)), _is_backup, is_true_mean
)
AGENT.have(
    "It lies between 0 and the number of steps left.",
    each(k, h, s, a, w, between(0, backup, steps_left)),
    about_backups(backups.in_range, f=(t, later(V)), F=backup, top=steps_left),
    is_backup,
    adds_to_one,
    usual=True,
)
SPAN_RISES = Lemma(implies((beta != 0) & between(0, x, y), abs(exp(beta * x) - 1) <= abs(exp(beta * y) - 1)))
ROOTS = Lemma(implies(both(x > 0, y > 0), sqrt(x * y) / y == sqrt(x / y)))
width = sqrt(S * iota / count)


@AGENT.line(each(k, h, s, a, w, implies(GOOD & (visits >= 1), between(-bonus, estimate - true_mean, bonus))))
def is_covered(proof: Proof) -> object:
    """On the good event, every sample mean is within the bonus of its true mean."""
    size = abs(exp(beta * steps_left) - 1)
    error = about_backups(
        backups.sampling_error,
        f=(t, later(V)),
        top=steps_left,
        counted=(t, seen),
        draws=visits,
        distance=radius.at(m=visits),
    )
    most = c * size * sqrt(S * iota * visits) / visits
    proof.have(
        between(-most, estimate - true_mean, most),
        error,
        stays_near,
        is_visits,
        adds_to_one,
        _is_sample_mean,
        is_true_mean,
    )
    same_count = proof.have(count == visits, is_count)
    proof.have(most == c * size * width, ROOTS.applied(x=S * iota, y=visits) * (c * size), same_count)
    proof.have(
        c * size * width <= bonus, SPAN_RISES.applied(x=steps_left, y=span) * (c * width), is_printed_bonus
    )
    return ()


_RISE = (exp(beta * x) - exp(beta * q)) / beta
MOVED = _by_sign_lemma(
    between(-b, y - exp(beta * q), b) & (exp(beta * q) / beta <= exp(beta * L) / beta),
    _updated(x, y, b, L),
    between(0, _RISE, 2 * b / abs(beta)),
)
_ON_VALUES = Lemma(
    implies(
        both(beta != 0, H >= 0, root >= 0, b <= root * abs(exp(beta * H) - 1)),
        2 * b / abs(beta) <= backups.LEAST_SLOPE.at(top=H) * 2 * root * RISK,
    )
)
_UNVISITED = Lemma(implies(both(beta != 0, H >= 1, 2 * root >= 1), 2 * root * RISK >= H))
WIDE = Lemma(implies(both(c > 0, 2 * c**2 >= 1, S >= 1, x >= log(2)), 2 * c * sqrt(S * x) >= 1))
error = 2 * c * width * RISK


@AGENT.line(each(k, h, s, a, w, implies(GOOD, between(0, Q - backup, error))))
def sampling_part(proof: Proof) -> object:
    """On the good event, Q exceeds the true backup of V by at most twice the bonus, scaled to values."""
    with proof.proving(implies(visits >= 1, between(0, Q - backup, error))) as visited:
        visited.have(
            between(-bonus, estimate - exp(beta * backup), bonus), is_covered, is_backup, is_true_mean
        )
        spans = SPAN_RISES.applied(x=span, y=H) * (c * width)
        visited.have(bonus <= c * width * abs(exp(beta * H) - 1), spans, is_printed_bonus)
        moved = updates, MOVED.applied(x=Q, y=estimate, b=bonus, L=steps_left, q=backup)
        visited.have(
            exp(beta * backup) / beta <= exp(beta * steps_left) / beta,
            backups.RISES.applied(x=backup, y=steps_left),
        )
        visited.have(between(0, _RISE.at(x=Q, q=backup), 2 * bonus / abs(beta)), *moved)
        visited.have(backup <= Q, REFLECTS.applied(x=backup, y=Q))
        visited.by(
            _ON_VALUES.applied(b=bonus, root=c * width),
            backups.SLOPE_BELOW.applied(x=Q, y=backup, z=error, top=H),
        )
    with proof.proving(implies(visits < 1, between(0, Q - backup, error))) as unvisited:
        unvisited.have(2 * c * width >= 1, unvisited.have(count == 1, is_count), WIDE.applied(x=iota))
        unvisited.by(at_cap, _UNVISITED.applied(root=c * width))
    return ()


class Compared(NamedTuple):
    """A policy's values, and the lines that compare them with the agent's."""

    q: Expr
    v: Expr
    ends: Line
    is_value: Line
    is_backup: Line
    optimism: Line
    inherited_part: Line


def show_value_is_known(proof: Proof, own: "Compared | Table") -> None:
    """The step of the backward induction by which the value of the episode's policy is fixed at its start."""
    proof.have(implies(h > H, agrees(own.v)), own.ends, own.ends.at(w=v))
    with proof.proving(implies(h <= H, agrees(own.v))) as inside:
        with inside.proving(each(a, agrees(own.q))) as pair:
            pair.summed(t, agrees(P * exp(beta * later(own.v))), proof.earlier.at(h=h + 1, s=t))
            pair.have(agrees(exp(beta * own.q)), own.is_backup, own.is_backup.at(w=v))
            pair.by(INJECTIVE.applied(x=own.q, y=own.q.at(w=v)))
        inside.by(own.is_value, own.is_value.at(w=v), pair.at(a=policy), policy_is_known)


def compared(setting: Setting, whose: str, mark: str, choice: Expr) -> Compared:
    """Adds the values of the policy `choice` to a setting, and proves that the agent's are no smaller."""
    its_q, its_v = unknown(f"Q_{mark}", k, h, s, a, w), unknown(f"V_{mark}", k, h, s, w)
    its_end = setting.suppose(
        f"The value of {whose} is 0 after the last step.", each(k, s, w, its_v.at(h=H + 1) == 0)
    )
    its_value = setting.suppose(
        "Before that it is Q at its action.", each(k, h, s, w, its_v == its_q.at(a=choice))
    )
    its_backup = setting.suppose(
        "Its Q obeys the Bellman equation.", each(k, h, s, a, w, backup_of(its_v, its_q))
    )
    both_backups = {"f": (t, later(V)), "F": backup, "g": (t, later(its_v)), "G": its_q}
    laws = its_backup, is_backup, adds_to_one

    def by_backward_induction(proof: Proof, of_v: Prop, of_q: Prop, lemma: Reason, *others: Reason) -> None:
        proof.have(implies(h > H, of_v), ends, its_end)
        with proof.proving(implies(h <= H, of_v)) as inside:
            inside.have(each(t, of_v.at(h=h + 1, s=t)), proof.earlier.at(h=h + 1, s=t), usual=True)
            inside.by(
                inside.have(each(a, of_q), lemma, *laws, *others).at(a=choice),
                its_value,
                is_greatest.at(a=choice),
            )

    def in_range(proof: Proof) -> None:
        bounded = about_backups(backups.in_range, f=(t, later(its_v)), F=its_q, top=steps_left)
        by_backward_induction(proof, between(0, its_v, steps_left), between(0, its_q, steps_left), bounded)

    def dominates(proof: Proof) -> None:
        monotone = about_backups(backups.monotone, **both_backups)
        by_backward_induction(proof, its_v <= V, its_q <= Q, monotone, sampling_part)

    def inherits(proof: Proof) -> object:
        proof.have(each(t, later(its_v) <= later(V)), optimism.at(h=h + 1, s=t))
        return (
            about_backups(backups.monotone, **both_backups),
            about_backups(backups.lipschitz, top=H, **both_backups),
            *laws,
        )

    in_range.__doc__ = f"The value of {whose} lies between 0 and the number of steps left."
    dominates.__doc__ = f"On the good event, V is at least the value of {whose}."
    inherits.__doc__ = (
        "There the backups differ by at most exp(|beta| H) times the mean excess at the next step."
    )
    setting.line(each(k, stage, s, w, between(0, its_v, steps_left)), induction=H + 1 - h, usual=True)(
        in_range
    )
    optimism = setting.line(each(k, stage, s, w, implies(GOOD, its_v <= V)), induction=H + 1 - h)(dominates)
    passed_on = exp(abs(beta) * H) * total(t, P * (V - its_v).at(h=h + 1, s=t))
    inherited = setting.line(each(k, h, s, a, w, implies(GOOD, between(0, backup - its_q, passed_on))))(
        inherits
    )
    return Compared(its_q, its_v, its_end, its_value, its_backup, optimism, inherited)


OPTIMISTIC = AGENT.extended()
_RIVAL = unknown("rival", k, h, s, w)
OPTIMISTIC.suppose(
    "The rival is any policy, such as the optimal one. It may even change with the episode and the run.",
    each(k, h, s, w, a.holds(_RIVAL)),
    usual=True,
)
rival = compared(OPTIMISTIC, "the rival", "rival", _RIVAL)
IS_LIKELY = mean(accurate) >= 1 - delta / 2
_OF_Q = each(k, h, s, a, w, implies(GOOD, rival.q <= Q))
_OF_V = Prop(rival.optimism.term)
_REASONS = sampling_part, rival.inherited_part, rival.optimism
q_optimism, v_optimism, optimism = (
    OPTIMISTIC.extended().have(words, statement, *_REASONS)
    for words, statement in (
        ("On the good event, each estimate Q is at least the Q of every policy.", _OF_Q),
        ("With probability 1 - delta/2, each V is at least the V of every policy.", IS_LIKELY & _OF_V),
        (
            "With probability 1 - delta/2, Q and V are never below those of any policy.",
            IS_LIKELY & _OF_Q & _OF_V,
        ),
    )
)
