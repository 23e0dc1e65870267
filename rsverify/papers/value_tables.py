"""A finite MDP, and the tables that solve its Bellman equations. Steps, states and actions count from 1."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Reason
from rsverify.deduction.settings import Lemma, Line, Setting
from rsverify.papers import backups, entropic
from rsverify.papers.backups import beta, x
from rsverify.papers.entropic import within
from rsverify.papers.episodes import A, H, P, S, a, h, r, s, stage, t
from rsverify.papers.solved_examples import solved_mdps
from rsverify.papers.value_iteration import about_backups, backup_of, later, steps_left
from rsverify.terms.notation import (
    Expr,
    Index,
    Prop,
    between,
    both,
    each,
    exp,
    implies,
    total,
    unknown,
    whole,
)

MODEL = Setting("values", (S, A, H, beta), solved_mdps)
MODEL.suppose(
    "There are S states, A actions and H steps, and beta is not 0.",
    both(*(whole(n) & (n >= 1) for n in (S, A, H)), beta != 0),
)
MODEL.suppose("Rewards lie in [0, 1].", each(h, s, a, between(0, r, 1)), usual=True)
MODEL.suppose("Transition probabilities are not negative.", each(h, s, a, t, P >= 0), usual=True)
adds_to_one = MODEL.suppose("They add up to 1.", each(h, s, a, total(t, P) == 1))
IS_SMALL = abs(beta) * H <= 1


def rising(value: Expr | int) -> Expr:
    """An exponential value, divided by beta so that it rises with the value."""
    return exp(beta * value) / beta


RISE_FROM_ZERO = Lemma(
    implies((beta != 0) & (x >= 0), rising(x) - rising(0) <= abs(exp(beta * x) - 1) / abs(beta))
)


class Table(NamedTuple):
    """A solution of the Bellman equations, and the lines that say so."""

    q: Expr
    v: Expr
    choice: Expr
    ends: Line
    is_value: Line
    is_backup: Line
    optimality: Line | None = None

    @property
    def is_greatest(self) -> Line:
        assert self.optimality, "the table is not an optimal one"
        return self.optimality


def any_policy(setting: Setting, words: str, name: str, *leading: Index) -> Expr:
    policy = unknown(name, *leading, h, s)
    setting.suppose(words, each(*leading, h, s, a.holds(policy)), usual=True)
    return policy


def table(
    setting: Setting, mark: str, choice: Expr, *, is_neutral: bool = False, leading: Sequence[Index] = ()
) -> Table:
    """Adds the Bellman equations of the policy `choice`, at beta or at 0, and bounds their solution."""
    q, v = unknown(f"Q_{mark}", *leading, h, s, a), unknown(f"V_{mark}", *leading, h, s)
    ends = setting.suppose(f"V_{mark} is 0 after the last step.", each(*leading, s, v.at(h=H + 1) == 0))
    is_value = setting.suppose(
        f"Before that it is Q_{mark} at the policy's action.", each(*leading, h, s, v == q.at(a=choice))
    )
    is_backup = setting.suppose(
        f"Q_{mark} obeys the {'risk-neutral ' * is_neutral}Bellman equation.",
        each(*leading, h, s, a, q == total(t, P * later(v)) if is_neutral else backup_of(v, q)),
    )
    if is_neutral:
        bounded = entropic.mean_in_range.applied(n=S, p=(t, P), f=(t, later(v)), mean=q, top=steps_left)
    else:
        bounded = about_backups(backups.in_range, f=(t, later(v)), F=q, top=steps_left)
    of_v, of_q, reasons = (
        between(0, v, steps_left),
        between(0, q, steps_left),
        (bounded, is_backup, adds_to_one),
    )

    def in_range(proof: Proof) -> None:
        with backwards(proof, of_v, ends) as inside:
            inside.by(inside.have(each(a, of_q), *reasons).at(a=choice), is_value)

    in_range.__doc__ = f"V_{mark} lies between 0 and the number of steps left."
    setting.line(each(*leading, stage, s, of_v), induction=H + 1 - h, usual=True)(in_range)
    setting.have(f"So does Q_{mark}.", each(*leading, h, s, a, of_q), *reasons, usual=True)
    return Table(q, v, choice, ends, is_value, is_backup)


def optimal_table(setting: Setting, mark: str, *, is_neutral: bool = False) -> Table:
    """Adds the Bellman optimality equations."""
    greedy = any_policy(setting, f"greedy_{mark} is a policy.", f"greedy_{mark}")
    solved = table(setting, mark, greedy, is_neutral=is_neutral)
    words = f"That policy is greedy, with any rule for ties: V_{mark} is the greatest Q_{mark}."
    return solved._replace(optimality=setting.suppose(words, each(h, s, a, solved.q <= solved.v)))


@contextmanager
def backwards(proof: Proof, of_v: Prop, *at_the_end: Reason) -> Iterator[Proof]:
    """A backward induction. What is left to show is the case of a step, given all states of the next."""
    proof.have(implies(h > H, of_v), *at_the_end)
    with proof.proving(implies(h <= H, of_v)) as inside:
        inside.have(each(t, of_v.at(h=h + 1, s=t)), proof.earlier.at(h=h + 1, s=t), usual=True)
        yield inside


def dominated(setting: Setting, played: Table, best: Table, *leading: Index) -> Line:
    monotone = about_backups(
        backups.monotone, f=(t, later(best.v)), F=best.q, g=(t, later(played.v)), G=played.q
    )
    reasons = (
        monotone,
        played.is_backup,
        best.is_backup,
        adds_to_one,
    )

    @setting.line(each(*leading, stage, s, played.v <= best.v), induction=H + 1 - h)
    def line(proof: Proof) -> None:
        """No policy's value is above the optimal one."""
        with backwards(proof, played.v <= best.v, played.ends, best.ends) as inside:
            of_q = inside.have(each(a, played.q <= best.q), *reasons)
            inside.by(of_q.at(a=played.choice), played.is_value, best.is_greatest.at(a=played.choice))

    return line


def converging(setting: Setting, risky: Table, neutral: Table) -> tuple[Line, Line]:
    """For V and for Q. The tables are both optimal, or both of one policy; the setting supposes IS_SMALL."""
    drift = abs(beta) * H**2
    of_v, of_q = (
        within(risky.v, neutral.v, drift * steps_left),
        within(risky.q, neutral.q, drift * steps_left),
    )

    def one_step(proof: Proof, next_values: Reason) -> None:
        mean = total(t, P * later(risky.v))
        near = about_backups(entropic.near_mean, f=(t, later(risky.v)), F=risky.q, top=H, mean=mean)
        proof.have(within(risky.q, mean, drift), near, risky.is_backup, adds_to_one)
        for side in (1, -1):
            apart = side * (later(risky.v) - later(neutral.v))
            proof.summed(t, P * apart <= P * drift * (H - h), next_values * P)
        proof.by(neutral.is_backup, adds_to_one * (drift * (H - h)))

    @setting.line(each(stage, s, of_v), induction=H + 1 - h)
    def values(proof: Proof) -> None:
        """Each step moves V at most |beta| H^2 further from its risk-neutral value."""
        with backwards(proof, of_v, risky.ends, neutral.ends) as inside:
            with inside.proving(each(a, of_q)) as any_action:
                one_step(any_action, proof.earlier.at(h=h + 1, s=t))
            for own, other in ((risky, neutral), (neutral, risky)):
                inside.by(any_action.at(a=own.choice), own.is_value)
                inside.by(*([other.is_greatest.at(a=own.choice)] if other.optimality else []))

    @setting.line(each(h, s, a, of_q))
    def q_values(proof: Proof) -> None:
        """The same holds of Q."""
        one_step(proof, values.at(h=h + 1, s=t))

    return values, q_values
