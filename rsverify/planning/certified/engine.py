"""Certified backward induction: balls answer first, exact returns when balls overlap, then more precision."""

from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple, TypeAlias

from flint import arb, fmpq

from rsverify.arithmetic import Ball, log1p, precision
from rsverify.arithmetic.exact import whole_number
from rsverify.arithmetic.working_precision import working_bits
from rsverify.errors import LimitError, UndecidedError
from rsverify.mdp import MDP, Outcome, Policy
from rsverify.planning import bellman
from rsverify.planning.certified.effort import MAX_BITS, MAX_DIGITS, MAX_SECONDS, Size, guard_bits
from rsverify.planning.certified.returns import (
    CERTAIN,
    Amount,
    Return,
    Returns,
    amount,
    reward_factor,
    to_fmpq,
)
from rsverify.planning.certified.rows import Kernel, Weight, row_builder

Progress: TypeAlias = Callable[[int, int], None] | None
_CHEAP_BITS = 1000
"""Up to this precision another pass costs less than unfolding distributions."""


class Engine:
    """One MDP at one beta, with a working precision that only rises."""

    def __init__(self, mdp: MDP, beta: Fraction, digits: int, spare_bits: int = 0) -> None:
        self.mdp, self.beta, self.beta_ball = mdp, beta, Ball(beta)
        self.digits = whole_number(digits, "digits", at_most=MAX_DIGITS)
        self.size = Size(mdp)
        self._is_exact = beta == 0 and self.size.has_short_means()
        self.returns = Returns(beta, budget=5_000_000 + 20 * self.size.outcomes)
        bits = max(working_bits(), digits * 10 // 3) + guard_bits(beta, mdp.horizon) + spare_bits
        if self.size.seconds(bits) > MAX_SECONDS:
            raise LimitError(
                f"certified solving of {len(mdp.states):,} states over {mdp.horizon:,} steps to {digits} "
                f"digits would take roughly {self.size.seconds(bits):,.0f} s, past the limit of "
                f"{MAX_SECONDS} s. Use the float engine: rsverify solve --engine float, or solve_float"
            )
        self._use(bits)

    def _use(self, bits: int) -> None:
        self.bits = bits
        self.build_row = row_builder(self.beta, exact=self._is_exact)
        self._kernels: dict[int, Kernel] = {}

    def refine(self) -> None:
        bits = 2 * self.bits
        if bits > MAX_BITS or self.size.seconds(bits) > MAX_SECONDS / 4:
            raise UndecidedError(
                f"{self.bits:,} bits of precision did not settle a number that is extremely close to another "
                "or to a rounding boundary. Ask for one more digit, or use the uncertified float engine "
                "(solve --engine float)"
            )
        self._use(bits)

    def kernel(self, step: int) -> Kernel:
        key = id(table := self.mdp.tables[step])
        if key not in self._kernels:
            with precision(self.bits):
                as_matrix = key in self.size.dense and not self._is_exact
                self._kernels[key] = Kernel(table, self.build_row, as_matrix=as_matrix)
        return self._kernels[key]

    def retry(self, attempt: Callable[[], Ball], accept: Callable[[Ball], bool]) -> Ball:
        """The result of `attempt` at the least precision at which it is accepted."""
        while True:
            with precision(self.bits):
                try:
                    if accept(result := attempt()):
                        return result
                except UndecidedError:
                    self.returns.check_budget()
            self.refine()

    def settle(self, attempt: Callable[[], Ball]) -> Ball:
        return self.retry(attempt, lambda result: result.is_settled(self.digits))

    def combine(self, terms: "Sequence[Term]") -> Ball:
        """The signed sum of the weights of `terms`: exactly zero or of known sign, if the effort allows."""
        total: Weight = sum(term.weight() for term in terms)
        if isinstance(total, fmpq) or total.rel_accuracy_bits() > self.bits // 2:
            return Ball(total)
        combination = [(term.exact(), term.sign) for term in terms]
        if self.returns.cancels(combination, limit=self.bits):
            return Ball(0)
        if self.bits < _CHEAP_BITS and self.size.outcomes > 1000:
            return Ball(total)
        if self.beta == 0:
            return Ball(self.returns.mean(combination))
        return Ball(self.returns.weight(combination, terms=self.bits // 64, bits=self.bits))

    def nonzero_or_exact(self, terms: "Sequence[Term]") -> Ball:
        """`combine`, with as much effort as it takes to know the sign."""
        return self.retry(lambda: self.combine(terms), lambda total: not total.arb.contains(0) or not total)

    def sign(self, terms: "Sequence[Term]") -> int:
        """The exact sign of a sum of weights, turned so that a higher value counts as more."""
        total = self.nonzero_or_exact(terms)
        return -total.sign() if self.beta < 0 else total.sign()

    def advantage(self, better: "Prospect", worse: "Prospect") -> Ball:
        """The difference of two values, with full relative accuracy however small it is."""
        if (high := better.certain()) is not None and (low := worse.certain()) is not None:
            return Ball(Fraction(high - low))
        difference = self.combine([Term(1, better), Term(-1, worse)])
        if self.beta == 0 or difference.exact == 0:
            return difference
        ratio = difference / Ball(worse.weight())
        if abs(ratio.arb) < 0.5:
            return Ball(log1p(ratio) / self.beta)
        return Ball(bellman.from_exponential(Ball(better.weight() / worse.weight()), self.beta_ball))

    def settled_advantage(self, better: "Prospect", worse: "Prospect") -> Ball:
        def attempt() -> Ball:
            result = self.advantage(better, worse)
            if result.is_settled(self.digits):
                return result
            # A rational on a rounding boundary never settles as a ball.
            high, low = better.exact(), worse.exact()
            if self.beta == 0:
                return Ball(self.returns.mean([(high, 1), (low, -1)]))
            shift = high.least - low.least
            is_shift = self.combine([Term(1, better), Term(-1, worse, shift)]).exact == 0
            return Ball(Fraction(shift)) if is_shift else result

        return self.settle(attempt)


class Plan:
    """A policy, with its weights and returns computed backwards from the horizon as they are asked for."""

    def __init__(self, engine: Engine, policy: Policy) -> None:
        self.engine, self.policy = engine, policy
        self._horizon, self._states = engine.mdp.horizon, range(len(engine.mdp.states))
        self._bits = 0
        self._weights: list[list[Weight]] = []
        self._certain: list[list[Amount | None]] = [[0 for _ in self._states]]
        self._returns = {(self._horizon, state): Return(0, CERTAIN) for state in self._states}

    def at(self, step: int, state: int, action: int | None = None) -> "Prospect":
        return Prospect(self, step, state, self.policy[step][state] if action is None else action)

    def at_start(self) -> "Prospect":
        return Prospect(self, -1, 0, 0)

    def weights(self, step: int) -> list[Weight]:
        """By state, at the engine's precision."""
        if self._bits != self.engine.bits:
            self._bits = self.engine.bits
            self._weights = [[arb(1) if self.engine.beta else fmpq(0) for _ in self._states]]
        while (now := self._horizon - len(self._weights)) >= step:
            chosen = map(list.__getitem__, self.engine.kernel(now).rows, self.policy[now])
            with precision(self._bits):
                self._weights.append([row.apply(self._weights[-1]) for row in chosen if row])
        return self._weights[self._horizon - step]

    def remember(self, weights: list[Weight], bits: int) -> None:
        """Take the next earlier step's weights from a caller who has them anyway, unless they are stale."""
        if bits == self.engine.bits:
            self._weights.append(weights)

    def certain(self, step: int) -> list[Amount | None]:
        """By state, the return if it is not random."""
        while (now := self._horizon - len(self._certain)) >= step:
            self._certain.append([self.at(now, state).certain() for state in self._states])
        return self._certain[self._horizon - step]

    def exact(self, step: int, state: int) -> Return:
        pending = [(step, state)]
        while (step, state) not in self._returns:
            prospect = self.at(*pending[-1])
            following = ((prospect.step + 1, outcome.next_state) for outcome in prospect.outcomes)
            if missing := [place for place in following if place not in self._returns]:
                pending += missing
            elif (place := pending.pop()) not in self._returns:
                self._returns[place] = prospect.exact()
        return self._returns[step, state]


class Prospect(NamedTuple):
    """The return of taking an action and then following a plan. Step -1 is the draw of the start state."""

    plan: Plan
    step: int
    state: int
    action: int

    @property
    def outcomes(self) -> Sequence[Outcome]:
        mdp = self.plan.engine.mdp
        if self.step < 0:
            return [Outcome(probability, state, Fraction(0)) for state, probability in mdp.start]
        return mdp.tables[self.step][self.state][self.action]

    def weight(self) -> Weight:
        plan, step, state, action = self
        if step < 0:
            return plan.engine.build_row(self.outcomes).apply(plan.weights(0))
        if plan.policy[step] and plan.policy[step][state] == action:
            return plan.weights(step)[state]
        row = plan.engine.kernel(step).rows[state][action]
        return row and row.apply(plan.weights(step + 1))

    def certain(self) -> Amount | None:
        following, outcomes = self.plan.certain(self.step + 1), self.outcomes
        _, state, first_reward = outcomes[0]
        if (first_rest := following[state]) is None:
            return None
        total = first_rest + amount(first_reward)
        for _, state, reward in outcomes:
            # Most rows repeat one reward, and adding Fractions is slow.
            is_same = (rest := following[state]) is first_rest and reward is first_reward
            if not is_same and (rest is None or rest + amount(reward) != total):
                return None
        return total

    def exact(self) -> Return:
        branches = []
        for probability, state, reward in self.outcomes:
            least, shape = self.plan.exact(self.step + 1, state)
            branches.append((Return(least + amount(reward), shape), probability))
        return self.plan.engine.returns.mixture(branches)

    def value(self) -> Ball:
        """At the precision in force; exact if the return is certain."""
        if (certain := self.certain()) is not None:
            return Ball(to_fmpq(certain))
        engine, weight = self.plan.engine, Ball(self.weight())
        return Ball(bellman.from_exponential(weight, engine.beta_ball)) if engine.beta else weight

    def settled_value(self, unit: Amount = 1) -> Ball:
        """The value as a multiple of `unit`, with every requested digit right."""
        engine = self.plan.engine
        value = self.value if unit == 1 else lambda: self.value() / unit
        if engine.beta:
            return engine.settle(value)
        with precision(engine.bits):
            mean = value()
        # A mean is rational, so it may be zero or on a rounding boundary.
        return (
            mean if mean.is_settled(engine.digits) else Ball(engine.returns.mean([(self.exact(), 1)])) / unit
        )


class Term(NamedTuple):
    """Plus or minus the weight of a prospect, whose return is raised by `shift`."""

    sign: int
    prospect: Prospect
    shift: Amount = 0

    def weight(self) -> Weight:
        weight, beta = self.prospect.weight(), self.prospect.plan.engine.beta
        if self.shift:
            weight = weight * reward_factor(self.shift, beta) if beta else weight + to_fmpq(self.shift)
        return self.sign * weight

    def exact(self) -> Return:
        least, shape = self.prospect.exact()
        return Return(least + self.shift, shape)


def optimise(engine: Engine, progress: Progress = None) -> tuple[Plan, list[tuple[tuple[int, ...], ...]]]:
    """The plan that takes the first optimal action, and all optimal actions by step and state."""
    horizon = engine.mdp.horizon
    policy: list[tuple[int, ...]] = [()] * horizon
    plan, optimal = Plan(engine, policy), []
    for step in reversed(range(horizon)):
        bits = engine.bits
        with precision(bits):
            weights = engine.kernel(step).apply(plan.weights(step + 1))
        optimal.append(tuple(_best_actions(plan, step, state, row) for state, row in enumerate(weights)))
        policy[step] = tuple(actions[0] for actions in optimal[-1])
        plan.remember([row[action] for row, action in zip(weights, policy[step], strict=True)], bits)
        if progress:
            progress(horizon - step, horizon)
    return plan, optimal[::-1]


def _best_actions(plan: Plan, step: int, state: int, weights: list[Weight | None]) -> tuple[int, ...]:
    available = {action: weight for action, weight in enumerate(weights) if weight is not None}
    # Arb's < holds only when it is certain, so no optimal action is dropped whichever ball leads.
    if plan.engine.beta.numerator < 0:
        leader = min(available.values())
        first, *others = (action for action, weight in available.items() if not weight > leader)
    else:
        leader = max(available.values())
        first, *others = (action for action, weight in available.items() if not weight < leader)
    best = [first]
    for action in others:
        challenger, holder = plan.at(step, state, action), plan.at(step, state, best[0])
        if challenger.exact() == holder.exact():
            best.append(action)
        elif (order := plan.engine.sign([Term(1, challenger), Term(-1, holder)])) >= 0:
            best = [action] if order else [*best, action]
    return tuple(best)
