"""Stand-ins for every `Stage` at once, for proofs by backward induction.

The present stage unfolds by one Bellman equation into expectations over the next, about which nothing is
known but the induction hypothesis. Past the last step every value is 0.
"""

from collections.abc import Callable
from typing import Any

import sympy

from rsverify.claims.laws import Law
from rsverify.claims.provers import Comparison
from rsverify.claims.relations import Relation
from rsverify.claims.tracing import ZERO, Term, Trace, UntraceableError, expression

_ONE = sympy.Integer(1)
_DONE = sympy.Symbol("(h-1)", integer=True, nonnegative=True)
_LATER = sympy.Symbol("(H-h)", integer=True, nonnegative=True)
_EARNED = sympy.Symbol("R(h)", nonnegative=True)
_EARNED_IN_RANGE = Comparison(_EARNED, "<=", _DONE)


def _at_rate(value: sympy.Expr) -> str:
    """The part of a name that says at which beta, left out for the usual one."""
    return "" if str(value) == "beta" else f"; {value}"


class FinalStage:
    """The base case."""

    def __init__(self, trace: Trace) -> None:
        trace.hypotheses.extend([_EARNED_IN_RANGE, Comparison(_ONE, "<=", _DONE)])
        self.horizon, self.earned = Term(_DONE), Term(_EARNED)
        self.steps_left = self.reward = Term(ZERO)
        self.played = self

    def optimal_value(self, _: Any) -> Term:
        return Term(ZERO)

    optimal_q = policy_value = policy_q = expected_total = optimal_value

    def expect(self, function: Callable[[Any], Any]) -> Any:
        return function(self)

    def hint(self, lemma: Callable[[Any], Relation]) -> None:
        pass


class Unfolding:
    """What the stand-ins of one trace share."""

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.random: set[sympy.Symbol] = set()
        self.known: list[Comparison] = []
        """The induction hypothesis, once the prover has added it."""
        self.stages: dict[str, PresentStage] = {}
        self.q_definitions: dict[sympy.Symbol, sympy.Expr] = {}
        self.v_definitions: dict[sympy.Symbol, sympy.Expr] = {}
        self.local = {_DONE, _LATER, _EARNED}
        """Symbols whose value changes from one stage to the next."""
        self.parameters: set[sympy.Symbol] = set()
        """Symbols that the unknown values depend on without showing it."""
        trace.hypotheses.append(_EARNED_IN_RANGE)

    def stage(self, action: str) -> "PresentStage":
        if action not in self.stages:
            self.stages[action] = PresentStage(self, action)
        return self.stages[action]

    def unknown(
        self, name: str, place: str, *arguments: Any, is_random: bool = False, **signs: bool
    ) -> sympy.Symbol:
        written = [expression(argument) for argument in arguments]
        shown = set().union(*(argument.free_symbols for argument in written))
        if shown & self.trace.random:
            raise UntraceableError
        self.parameters |= shown
        symbol = sympy.Symbol(f"{name}({place}{''.join(map(_at_rate, written))})", real=True, **signs)
        self.local.add(symbol)
        if is_random:
            self.random.add(symbol)
            self.trace.random.add(symbol)
        return symbol


class PresentStage:
    def __init__(self, unfolding: Unfolding, action: str) -> None:
        self._all, self._action = unfolding, action
        self.law = Law(f"E({action})", unfolding.random, unfolding.known)
        self.horizon, self.steps_left, self.earned = Term(_DONE + _LATER + 1), Term(_LATER + 1), Term(_EARNED)
        self.reward = Term(unfolding.unknown("r", action, nonnegative=True))
        unfolding.trace.hypotheses.append(Comparison(self.reward.expression, "<=", _ONE))
        self.following = NextStage(unfolding, self.earned + self.reward)

    @property
    def played(self) -> "PresentStage":
        return self._all.stage("pi")

    def policy_q(self, beta: Any) -> Term:
        return self._backed_up("Q^pi", beta, self.following.policy_value(beta))

    def policy_value(self, beta: Any) -> Term:
        return self.played.policy_q(beta)

    def optimal_q(self, beta: Any) -> Term:
        q = self._backed_up("Q*", beta, self.following.optimal_value(beta))
        self._all.trace.hypotheses.append(Comparison(q.expression, "<=", self._all.unknown("V*", "s", beta)))
        return q

    def optimal_value(self, beta: Any) -> Term:
        best, value = self._all.stage(f"a*{_at_rate(expression(beta))}"), self._all.unknown("V*", "s", beta)
        q = best._backed_up("Q*", beta, best.following.optimal_value(beta))
        self._all.v_definitions[value] = q.expression
        # V* is compared with a policy's value through Q* at the policy's action.
        self.played.optimal_q(beta)
        return Term(value)

    def expect(self, function: Callable[[Any], Any]) -> Term:
        return self.law.expect(lambda: function(self.following))

    def expected_total(self, function: Callable[[Any], Any]) -> Any:
        return function(self.played) + self.played.expect(lambda later: later.expected_total(function))

    def hint(self, lemma: Callable[[Any], Relation]) -> None:
        self.law.hint(lemma(self.following))

    def _backed_up(self, name: str, beta: Any, next_value: Term) -> Term:
        rate, later = expression(beta), next_value.expression
        if beta == 0:
            future = self.law.mean(later)
        else:
            future = sympy.log(self.law.mean(sympy.exp(rate * later))) / rate
        q = self._all.unknown(name, self._action, beta)
        self._all.q_definitions[q] = self.reward.expression + future
        return Term(q)


class NextStage:
    """A random next stage, at which the policy acts. Its values are unknowns."""

    def __init__(self, unfolding: Unfolding, earned: Term, name: str = "s'") -> None:
        self._all, self._name = unfolding, name
        self.horizon, self.steps_left, self.earned = Term(_DONE + _LATER + 1), Term(_LATER), earned
        self.played = self

    @property
    def reward(self) -> Term:
        return self._unknown("r")

    def optimal_value(self, beta: Any) -> Term:
        return self._unknown("V*", beta)

    def optimal_q(self, beta: Any) -> Term:
        return self._unknown("Q*", beta)

    def policy_value(self, beta: Any) -> Term:
        return self._unknown("V^pi", beta)

    policy_q = policy_value

    def expect(self, function: Callable[[Any], Any]) -> Term:
        return self._unknown(f"mean {len(self._all.local)}")

    def expected_total(self, function: Callable[[Any], Any]) -> Term:
        """Two totals are the same unknown only if their summands agree at an arbitrary stage."""
        earlier = {symbol for symbol in self._all.local if "(any" not in symbol.name}
        probe = NextStage(self._all, Term(sympy.Symbol("R (any)", nonnegative=True)), "any")
        probe.horizon = Term(sympy.Symbol("H (any)", positive=True))
        probe.steps_left = Term(sympy.Symbol("steps left (any)", positive=True))
        # A branch on these would take one case of the summand for the whole of it.
        self._all.trace.random.update(
            *(x.free_symbols for x in (probe.earned, probe.horizon, probe.steps_left))
        )
        summand = expression(function(probe))
        if summand.free_symbols & earlier:
            raise UntraceableError
        self._all.parameters |= summand.free_symbols
        return self._unknown(f"total[{summand}]", self.earned)

    def hint(self, lemma: Callable[[Any], Relation]) -> None:
        pass

    def _unknown(self, name: str, *arguments: Any) -> Term:
        if self._name == "any" and name.startswith(("mean", "total")):
            raise UntraceableError
        return Term(self._all.unknown(name, self._name, *arguments, is_random=True))
