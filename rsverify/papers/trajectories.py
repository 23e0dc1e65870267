"""Every trajectory of an MDP from one step and state, and the link from their returns to the Bellman values.

The trajectories that have reached step h are numbered w = 1, ..., count(h). The one that follows w and then
moves to the state t has the number (w - 1) S + t at step h + 1.
"""

import operator
from collections.abc import Callable

from rsverify.deduction import sums
from rsverify.deduction.proofs import Proof
from rsverify.deduction.reasons import Peeled, Reason
from rsverify.deduction.settings import Line, Setting
from rsverify.papers.backups import REFLECTS, RISES, beta
from rsverify.papers.episodes import H, P, S, a, h, r, s, t
from rsverify.papers.solved_examples import policy_paths
from rsverify.papers.value_iteration import INJECTIVE
from rsverify.papers.value_tables import MODEL, Table, adds_to_one, any_policy, table
from rsverify.terms import number
from rsverify.terms.notation import (
    Expr,
    Index,
    Prop,
    between,
    both,
    each,
    exp,
    implies,
    log,
    symbols,
    total,
    unknown,
    whole,
)

n, m, x, place, h0, s0 = symbols("n m x place h0 s0")
_row, _column, _upto = Index("w", 1, n), Index("t", 1, m), Index("upto", 0, n)
_i = Index("i", 1, n * m)
_f = unknown("f", _i)
_BLOCKS = Setting("blocks", (n, m, place))
_BLOCKS.suppose("There are n blocks of m terms.", both(whole(n), whole(m), n >= 0, m >= 1))
_IN_BLOCK = _f.at(i=(_row - 1) * m + _column)


@_BLOCKS.line(total(_i, _f) == total(_row, _column, _IN_BLOCK))
def _by_blocks(proof: Proof) -> object:
    """A sum may be taken block by block."""
    part = Index("part", 0, m)
    longer, added = (
        total(_i.over(1, _upto * m + part), _f),
        total(_column.over(1, part), _f.at(i=_upto * m + _column)),
    )
    with proof.proving(each(_upto, part, longer == longer.at(part=0) + added), induction=part) as joined:
        joined.have(_upto * m >= 0)
        joined.have(implies(part < 1, longer == longer.at(part=0)), joined.have(implies(part < 1, part == 0)))
        joined.by(Peeled(longer), Peeled(added), joined.earlier.at(part=part - 1))
    flat, nested = total(_i.over(1, _upto * m), _f), total(_row.over(1, _upto), _column, _IN_BLOCK)
    with proof.proving(each(_upto, flat == nested), induction=_upto) as step:
        step.have(implies(_upto < 1, flat == 0), step.have(implies(_upto < 1, _upto * m <= 0)), Peeled(flat))
        step.by(Peeled(nested), joined.at(upto=_upto - 1, part=m), step.earlier.at(upto=_upto - 1))
    return step.at(upto=n)


_NO_NEGATIVE = _BLOCKS.suppose("No block has a negative term.", each(_row, _column, _IN_BLOCK >= 0))


@_BLOCKS.line(implies(_i.holds(place), _f.at(i=place) >= 0))
def _in_some_block(proof: Proof) -> object:
    """Every term lies in a block."""
    with proof.proving(each(_upto, _i.over(1, _upto * m), _f >= 0), induction=_upto) as step:
        step.have(implies(_upto < 1, _upto * m <= 0))
        step.by(step.earlier.at(upto=_upto - 1), _NO_NEGATIVE.at(w=_upto, t=_i - (_upto - 1) * m))
    return step.at(upto=n, i=place)


now, level = h.over(h0, H), h.over(h0, H + 1)
count = unknown("count", h)
w = Index("w", 1, count)
chance, state, action, earned = (unknown(name, h, w) for name in ("chance", "state", "action", "earned"))
PLAYED, _CHILD = {"s": state, "a": action}, {"h": h + 1, "w": (w - 1) * S + t}
_ONE = Expr(number(1))
first_action = action.at(h=h0, w=1)

PATHS = MODEL.extended(h0, s0, examples=policy_paths)
PATHS.suppose("The trajectories start at step h0 in the state s0.", h.holds(h0) & s.holds(s0))
_STARTS = PATHS.suppose(
    "There is one at first, which is sure and has earned nothing.",
    both(*(x.at(h=h0, w=1) == y for x, y in ((count, 1), (chance, 1), (earned, 0), (state, s0)))),
)
_BRANCHES = PATHS.suppose(
    "Each has a continuation for each next state.", each(now, count.at(h=h + 1) == count * S)
)


@PATHS.line(each(level, whole(count) & (count >= 1)), induction=h - h0, usual=True)
def _is_counted(proof: Proof) -> object:
    """So at each step they can be counted."""
    return _STARTS, _BRANCHES.at(h=h - 1), proof.earlier.at(h=h - 1)


PATHS.suppose("Each is in one of the S states.", each(level, w, s.holds(state)), usual=True)
PATHS.suppose(
    "Each takes an action, which may depend on all its past.", each(now, w, a.holds(action)), usual=True
)
_CONTINUES = PATHS.suppose(
    "Its continuation to t earns that action's reward, and has its probability times that of the transition.",
    each(
        now,
        w,
        t,
        both(
            state.at(**_CHILD) == t,
            earned.at(**_CHILD) == earned + r.at(**PLAYED),
            chance.at(**_CHILD) == chance * P.at(**PLAYED),
        ),
    ),
)


def mean(value: Expr | int) -> Expr:
    return total(w, chance * value)


def _unfolded(proof: Proof, worth: Expr, one_step: Expr, *reasons: Reason) -> None:
    """Show that the mean of `worth` at step h + 1 is the mean of `one_step` at step h.

    `worth` speaks of the reward x earned so far and of the state s.
    """
    weighted = chance * worth.at(x=earned, s=state)
    continued = weighted.at(**_CHILD)
    moved = chance * P.at(**PLAYED) * worth.at(h=h + 1).at(x=earned + r.at(**PLAYED), s=t)
    with proof.proving(each(w, total(t, continued) == chance * one_step)) as one_path:
        one_path.summed(t, continued == moved, _CONTINUES)
        one_path.by(*reasons)
    proof.summed(w, total(t, continued) == chance * one_step, one_path)
    longer = total(w.over(1, count * S), weighted.at(h=h + 1))
    proof.have(longer == mean(one_step), _by_blocks.applied(n=count, m=S, f=(w, weighted.at(h=h + 1))))
    proof.have(total(w, weighted).at(h=h + 1) == longer, _BRANCHES)


def _at_the_start(proof: Proof, value: Expr | int) -> None:
    first, rest = mean(value).at(h=h0), total(w.over(1, 1), chance * value).at(h=h0)
    proof.have(first == rest, _STARTS)


@PATHS.line(each(level, w, (chance >= 0) & between(0, earned, h - h0)), induction=h - h0, usual=True)
def _in_range(proof: Proof) -> object:
    """No probability is negative, and no trajectory earns more than 1 a step."""
    facts = chance, earned, h - h0 - earned
    proof.have(implies(h <= h0, w == 1), proof.have(implies(h <= h0, count == 1), _STARTS))
    with proof.proving(implies(h > h0, both(*(fact >= 0 for fact in facts)))) as later_on:
        parent = Index("parent", 1, count.at(h=h - 1))
        later_on.have(w <= count.at(h=h - 1) * S, _BRANCHES.at(h=h - 1))
        for fact in facts:
            later_on.have(
                each(parent, t, fact.at(w=(parent - 1) * S + t) >= 0),
                _CONTINUES.at(h=h - 1, w=parent),
                proof.earlier.at(h=h - 1, w=parent),
            )
            later_on.have(fact >= 0, _in_some_block.applied(n=count.at(h=h - 1), m=S, place=w, f=(w, fact)))
    return _STARTS


@PATHS.line(each(now, mean(1).at(h=h + 1) == mean(1)))
def _keeps_mass(proof: Proof) -> None:
    """A step loses no probability."""
    _unfolded(proof, _ONE, _ONE, adds_to_one.at(**PLAYED) * chance)


@PATHS.line(each(level, mean(1) == 1), induction=h - h0)
def is_law(proof: Proof) -> object:
    """So the probabilities add up to 1."""
    _at_the_start(proof, 1)
    proof.have(implies(h <= h0, mean(1) == mean(1).at(h=h0)), proof.have(implies(h <= h0, h == h0)))
    return _STARTS, _keeps_mass.at(h=h - 1), proof.earlier.at(h=h - 1)


END = {"h": H + 1}


def about_returns(lemma: Line, **values: object) -> Reason:
    return lemma.applied(n=count.at(**END), p=(w, chance.at(**END)), **values)


_MOMENT = mean(exp(beta * earned)).at(**END)


@PATHS.line(_MOMENT > 0)
def _is_positive(proof: Proof) -> object:
    """The mean of exp(beta R) is positive, where R is the return."""
    return about_returns(sums.jensen, f=(w, beta * earned.at(**END))), is_law.at(**END)


value, _is_value = PATHS.define("The value, as the objective defines it.", "value", log(_MOMENT) / beta)
is_value = PATHS.have("Its exponential is that mean.", exp(beta * value) == _MOMENT, _is_value)


after_first = h.over(h0 + 1, H)


def linked(setting: Setting, solved: Table, follows: Line, provided: Prop | None = None) -> Line:
    """Adds that the value is the table's Q, `provided` that the later actions follow its policy.

    If the table is optimal, the value is at most its Q whatever the later actions are.
    """
    worth, of_q = exp(beta * (x + solved.v)), exp(beta * (earned + solved.q.at(**PLAYED)))
    of_v, first_q = worth.at(x=earned, s=state), solved.q.at(h=h0, s=s0, a=first_action)

    @setting.line(each(now, mean(of_v).at(h=h + 1) == mean(of_q)))
    def one_step(proof: Proof) -> None:
        """The mean of exp(beta (earned + V)) after a step is that of exp(beta (earned + Q)) before it."""
        _unfolded(proof, worth, of_q, solved.is_backup.at(**PLAYED) * (chance * exp(beta * earned)))

    @setting.line(both(mean(of_q).at(h=h0) == exp(beta * first_q), mean(of_v).at(**END) == exp(beta * value)))
    def at_the_ends(proof: Proof) -> object:
        """The first of these means is exp(beta Q), and the last is the exponential of the value."""
        _at_the_start(proof, of_q)
        last = (chance * of_v).at(**END) == (chance * exp(beta * earned)).at(**END)
        proof.summed(w.over(1, count.at(**END)), last, solved.ends.at(s=state.at(**END)))
        return _STARTS, is_value

    def carried(proof: Proof, compare: Callable[[Expr, Expr], Prop], *reasons: Reason) -> None:
        """From a comparison of Q with V on each trajectory to one of the value with the first Q."""
        with proof.proving(each(now, compare(mean(of_q), exp(beta * first_q))), induction=h - h0) as step:
            step.have(
                implies(h <= h0, mean(of_q) == mean(of_q).at(h=h0)), step.have(implies(h <= h0, h == h0))
            )
            with step.proving(implies(h > h0, compare(mean(of_q), exp(beta * first_q)))) as later_on:
                later_on.summed(w, compare(chance * of_q, chance * of_v), *reasons)
                later_on.by(one_step.at(h=h - 1), step.earlier.at(h=h - 1))
        proof.have(compare(exp(beta * value), exp(beta * first_q)), step.at(h=H), one_step.at(h=H))

    if is_greatest := solved.optimality:

        @setting.line(value <= first_q)
        def _at_most(proof: Proof) -> object:
            """Whatever the later actions are, the value is at most the optimal Q."""
            rises = RISES.applied(x=earned + solved.q.at(**PLAYED), y=earned + solved.v.at(s=state))
            carried(
                proof, lambda low, high: low / beta <= high / beta, is_greatest.at(**PLAYED), rises * chance
            )
            return REFLECTS.applied(x=value, y=first_q)

    @setting.line(value == first_q if provided is None else implies(provided, value == first_q))
    def is_q(proof: Proof) -> object:
        """If the later actions follow the policy, the value is its Q."""
        carried(proof, operator.eq, follows, solved.is_value.at(s=state))
        return INJECTIVE.applied(x=value, y=first_q)

    return is_q


FOLLOWING = PATHS.extended()
played = table(FOLLOWING, "pi", any_policy(FOLLOWING, "Take any policy.", "policy"))
_FOLLOWS = FOLLOWING.suppose(
    "The actions after the first follow it.", each(after_first, w, action == played.choice.at(s=state))
)
is_played_q = linked(FOLLOWING, played, _FOLLOWS)
