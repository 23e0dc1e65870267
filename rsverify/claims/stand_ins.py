"""Symbols that stand for every member of a domain at once, with the hypotheses that say what they are."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from fractions import Fraction
from functools import partial, partialmethod, reduce
from typing import Any

from rsverify.arithmetic import rational
from rsverify.claims.distributions import Distribution, Distributions
from rsverify.claims.domains import Interval
from rsverify.claims.relations import Compared, Relation, leaves
from rsverify.claims.stages import Stage
from rsverify.claims.symbols import Symbolic, refuse
from rsverify.claims.tracing import Event, Trace
from rsverify.provers.certifying import Tables
from rsverify.terms import Term, compute, number, variable
from rsverify.terms.building import conjunction, unused

_ZERO, _ONE = number(0), number(1)


def membership(value: Term, domain: Interval) -> list[Term]:
    found = [Term("whole", value)] * domain.is_integer
    if domain.low is not None:
        found.append(Term("lt" if domain.is_open_below else "le", number(domain.low), value))
    if domain.high is not None:
        found.append(Term("lt" if domain.is_open_above else "le", value, number(domain.high)))
    return found + [Term("ne", value, _ZERO)] * domain.excludes_zero


def _offer(trace: Trace, lemma: Callable[[Term], Relation]) -> None:
    """A hint changes nothing in the statement, so what it computes is forgotten."""
    index, before = unused("outcome", trace.names), len(trace.events)
    trace.bound.append(index)
    trace.lemmas += [(index, trace.comparison(x)) for x in leaves(lemma(index)) if isinstance(x, Compared)]
    trace.bound.pop()
    trace.events[before:] = [
        event for event in trace.events[before:] if event.kind in ("supposes", "branches")
    ]


class AnyDistribution:
    """Outcomes 1..N, with a chance and a value of each coordinate for each."""

    def __init__(self, trace: Trace, name: str, domain: Distributions) -> None:
        self._trace, count = trace, len(domain.coordinates)
        self._size, self._chance = trace.new_variable(f"N_{name}"), trace.new_name(f"p_{name}")
        self._coordinates = [
            trace.new_name(f"{name}_{k + 1}" if count > 1 else f"x_{name}") for k in range(count)
        ]
        i = unused("i", trace.names)
        values = (Term("call", x, i) for x in self._coordinates)
        each = [
            Term("le", _ZERO, Term("call", self._chance, i)),
            *(x for pair in map(membership, values, domain.coordinates) for x in pair),
        ]
        hypotheses = [
            *(Term("whole", self._size), Term("le", _ONE, self._size)),
            Term("each", i, conjunction(each), _ONE, self._size),
            Term("eq", Term("sum", i, Term("call", self._chance, i), _ONE, self._size), _ONE),
        ]
        trace.events += [Event("supposes", hypothesis) for hypothesis in hypotheses]

    def expect(self, function: Callable[..., Any]) -> Symbolic:
        def weighted(i: Term) -> Any:
            return Symbolic(Term("call", self._chance, i)) * function(*self._outcome(i))

        return self._trace.summed("i", _ONE, self._size, weighted)

    def hint(self, lemma: Callable[..., Relation]) -> None:
        _offer(self._trace, lambda i: lemma(*self._outcome(i)))

    def _outcome(self, i: Term) -> list[Symbolic]:
        return [Symbolic(Term("call", name, i)) for name in self._coordinates]

    def __getattr__(self, name: str) -> Any:
        refuse(f"it reads the .{name} of a distribution")

    def witnessed(self, point: Mapping[str, Fraction], tables: Tables) -> Distribution:
        """The distribution that the provers' counterexample describes."""
        outcomes = (Fraction(i + 1) for i in range(int(point[self._size.args[0]])))
        names = (self._chance, *self._coordinates)
        atoms = (tuple(tables.get((name, (i,)), Fraction(0)) for name in names) for i in outcomes)
        return Distribution(tuple(atom for atom in atoms if atom[0]))

    def interpret(self, law: Distribution, values: dict[str, Any]) -> None:
        def entry(place: int, i: Any) -> Fraction:
            return law.atoms[int(i) - 1][place]

        names = enumerate((self._chance, *self._coordinates))
        values |= {
            self._size.args[0]: len(law.atoms),
            **{name: partial(entry, place) for place, name in names},
        }


class AnyMDP:
    """An MDP on the states 1..S, indexed by the steps left, with a policy and their Bellman equations.

    The hypotheses hold of every MDP of the papers' model, once it is extended to all real arguments: a name
    that is no state or available action stands for one that is, and all is 0 with no step left.
    """

    def __init__(self, trace: Trace) -> None:
        self.trace = trace
        self.horizon, self.size, left, state, action, earned = map(trace.new_variable, "HSnsaR")
        functions = ("r", "P", "policy", "best", "V_pi", "Q_pi", "V_star", "Q_star")
        self.names = {name: trace.new_name(name) for name in functions}
        self.stage = AnyStage(self, left, state, action, earned)
        self.totals: dict[Term, str] = {}
        self.general = [variable(trace.new_name(name)) for name in ("b", "m", "x", "u", "y", "w")]
        known = [Term("whole", self.size), Term("le", _ONE, self.size), Term("whole", self.horizon)]
        trace.events += [Event("supposes", x) for x in (*known, *self.in_episode(left, earned))]
        self._stated: set[str] = set()

    def in_episode(self, left: Term, earned: Term) -> list[Term]:
        spent = Term("add", self.horizon, Term("neg", left))
        pairs = (_ONE, left), (left, self.horizon), (_ZERO, earned), (earned, spent)
        return [Term("whole", left), *(Term("le", *pair) for pair in pairs)]

    def call(self, function: str, *arguments: Term) -> Term:
        """A function's hypotheses are stated when it is first used."""
        if function not in self._stated:
            self._stated.add(function)
            self.trace.events += [Event("supposes", x) for x in self._hypotheses(function)]
        return Term("call", self.names[function], *arguments)

    def _hypotheses(self, function: str) -> list[Term]:
        b, m, x, u, y, _ = self.general
        if function == "r":
            reward = self.call("r", m, x, u)
            return [every([m, x, u], Term("le", _ZERO, reward), Term("le", reward, _ONE), _at_end(m, reward))]
        if function == "P":
            chance = self.call("P", m, x, u, y)
            whole = Term("eq", Term("sum", y, chance, _ONE, self.size), _ONE)
            return [every([m, x, u], Term("each", y, Term("le", _ZERO, chance), _ONE, self.size), whole)]
        if function.startswith("V"):
            value, q = self.call(function, b, m, x), partial(self.call, f"Q{function[1:]}", b, m, x)
            chosen = self.call("policy", m, x) if function == "V_pi" else self.call("best", b, m, x)
            found = [every([b, m, x], _at_end(m, value), _before_end(m, Term("eq", value, q(chosen))))]
            if function == "V_star":
                played = _before_end(m, Term("le", q(self.call("policy", m, x)), value))
                found += [every([b, m, x, u], Term("le", q(u), value)), every([b, m, x], played)]
            return found
        return self._bellman(function) if function.startswith("Q") else []

    def _bellman(self, function: str) -> list[Term]:
        b, m, x, u, y, _ = self.general
        reward = self.call("r", m, x, u)

        def later(rate: Term) -> Term:
            return self.call(f"V{function[1:]}", rate, before(m), y)

        def grown(value: Term) -> Term:
            return Term("exp", Term("mul", b, value))

        q, neutral = (self.call(function, rate, m, x, u) for rate in (b, _ZERO))
        risky = Term("eq", grown(q), Term("mul", grown(reward), self.mean(m, x, u, grown(later(b)))))
        plain = Term("eq", neutral, Term("add", reward, self.mean(m, x, u, later(_ZERO))))
        return [
            every([b, m, x, u], _at_end(m, q), _before_end(m, risky)),
            every([m, x, u], _before_end(m, plain)),
        ]

    def mean(self, m: Term, x: Term, u: Term, value: Term) -> Term:
        y = self.general[4]
        return Term("sum", y, Term("mul", self.call("P", m, x, u, y), value), _ONE, self.size)

    def total(self, function: Callable[["AnyStage"], Any]) -> str:
        """The name of a function of the steps left, the state and the reward earned, defined by recursion."""
        _, m, x, _, y, w = self.general
        trace, played, span = self.trace, self.call("policy", m, x), conjunction(self.in_episode(m, w))
        if m in trace.bound:
            refuse("it takes an expected total inside another")
        outer, trace.bound = trace.bound, [*trace.bound, m, x, w]
        with trace.under([m, x, w], lambda claimed: every([m, x, w], Term("implies", span, claimed))):
            summand = trace.term(function(AnyStage(self, m, x, played, w)))
        trace.bound = outer
        if any(index.variables <= summand.variables for index in (*outer, *filter(None, [trace.large]))):
            refuse("an expected total depends on the outcome of a mean or on the variable of a limit")
        if summand not in self.totals:
            name = self.totals[summand] = trace.new_name("total")
            now = Term("call", name, m, x, w)
            later = Term("call", name, before(m), y, Term("add", w, self.call("r", m, x, played)))
            step = Term("eq", now, Term("add", summand, self.mean(m, x, played, later)))
            trace.events.append(
                Event("supposes", every([m, x, w], _at_end(m, now), Term("implies", span, step)))
            )
        return self.totals[summand]

    def interpret(self, at: Stage, values: dict[str, Any]) -> None:
        """Add what each symbol means at this stage."""

        def stage(left: Any, state: Any, action: Any = None) -> Stage:
            there = replace(at, step=at.mdp.horizon - int(left), state=int(state) - 1)
            return there.played if action is None else replace(there, action=int(action))

        def chance(left: Any, state: Any, action: Any, to: Any) -> Fraction:
            there = stage(left, state, action)
            outcomes = at.mdp.outcomes(there.step, there.state, there.action)
            return sum((p for p, reached, _ in outcomes if reached == int(to) - 1), Fraction(0))

        def total(summand: Term, left: Any, state: Any, earned: Any) -> Any:
            def worth(now: Stage) -> Any:
                _, m, x, _, _, w = (name.args[0] for name in self.general)
                return compute(summand, {**values, m: now.steps_left, x: now.state + 1, w: now.earned})

            return replace(stage(left, state), reward_so_far=rational(earned)).expected_total(worth)

        meanings: dict[str, Callable[..., Any]] = {
            "r": lambda *place: stage(*place).reward,
            "P": chance,
            "policy": lambda *place: stage(*place).action,
            "V_pi": lambda beta, *place: stage(*place).policy_value(beta),
            "Q_pi": lambda beta, *place: stage(*place).policy_q(beta),
            "V_star": lambda beta, *place: stage(*place).optimal_value(beta),
            "Q_star": lambda beta, *place: stage(*place).optimal_q(beta),
        }
        own = self.horizon, self.size, *self.stage._place
        numbers = at.horizon, len(at.mdp.states), at.steps_left, at.state + 1, at.action, at.earned
        values |= {x.args[0]: value for x, value in zip(own, numbers, strict=True)}
        values |= {self.names[name]: meaning for name, meaning in meanings.items()}
        values |= {name: partial(total, summand) for summand, name in self.totals.items()}


def every(variables: list[Term], *parts: Term) -> Term:
    return reduce(lambda body, x: Term("all", x, body), reversed(variables), conjunction(parts))


def before(left: Term) -> Term:
    return Term("add", left, Term("neg", _ONE))


def _at_end(left: Term, value: Term) -> Term:
    return Term("implies", Term("le", left, _ZERO), Term("eq", value, _ZERO))


def _before_end(left: Term, proposition: Term) -> Term:
    return Term("implies", Term("and", Term("whole", left), Term("le", _ONE, left)), proposition)


class AnyStage:
    """Has the properties and methods of `Stage`."""

    def __init__(self, mdp: AnyMDP, left: Term, state: Term, action: Term, earned: Term) -> None:
        self._mdp, self._place = mdp, (left, state, action, earned)
        self.horizon, self.steps_left, self.earned = map(Symbolic, (mdp.horizon, left, earned))

    @property
    def reward(self) -> Symbolic:
        return Symbolic(self._mdp.call("r", *self._place[:3]))

    @property
    def played(self) -> "AnyStage":
        left, state, _, earned = self._place
        return AnyStage(self._mdp, left, state, self._mdp.call("policy", left, state), earned)

    def _value(self, function: str, beta: Any) -> Symbolic:
        rate = _ZERO if beta == 0 else self._mdp.trace.term(beta)
        return Symbolic(self._mdp.call(function, rate, *self._place[: 3 if function[0] == "Q" else 2]))

    optimal_value, optimal_q = partialmethod(_value, "V_star"), partialmethod(_value, "Q_star")
    policy_value, policy_q = partialmethod(_value, "V_pi"), partialmethod(_value, "Q_pi")

    def _next(self, state: Term) -> "AnyStage":
        left = self._place[0]
        if left.op != "var":
            # The episode may be over there, and a mean then means something else.
            refuse("it takes a mean two steps ahead")
        earned = self._mdp.trace.term(self.earned + self.reward)
        return AnyStage(self._mdp, before(left), state, _ZERO, earned).played

    def expect(self, function: Callable[["AnyStage"], Any]) -> Symbolic:
        def weighted(state: Term) -> Any:
            return Symbolic(self._mdp.call("P", *self._place[:3], state)) * function(self._next(state))

        return self._mdp.trace.summed("i", _ONE, self._mdp.size, weighted)

    def expected_total(self, function: Callable[["AnyStage"], Any]) -> Symbolic:
        left, state, _, earned = self._place
        return Symbolic(Term("call", self._mdp.total(function), left, state, earned))

    def hint(self, lemma: Callable[["AnyStage"], Relation]) -> None:
        _offer(self._mdp.trace, lambda state: lemma(self._next(state)))

    def __getattr__(self, name: str) -> Any:
        refuse(f"it reads the .{name} of a stage")
