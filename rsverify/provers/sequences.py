"""Goals about sums, products and sequences of any length: by elimination, by induction, or term by term."""

from collections.abc import Iterator, Sequence
from functools import cached_property, lru_cache, partial
from itertools import compress
from typing import Any, Self

from rsverify.kernel.facts import FALSE, Fact, Literal, Never, normal, whole
from rsverify.kernel.forms import Atom, Form, constant, fresh, is_zero, linear, variable
from rsverify.kernel.rules import LAWS
from rsverify.provers.eliminating import Elimination
from rsverify.provers.factoring import factors
from rsverify.provers.goals import Prover, attempt, outermost
from rsverify.provers.linear import contradiction
from rsverify.provers.matching import completed, denial_last, used
from rsverify.provers.regions import Region, by_name, is_whole, region
from rsverify.provers.scopes import Hints, Scope, is_unwieldy, size_in
from rsverify.provers.side_lemmas import cauchy_schwarz, signs
from rsverify.provers.stepping import Proofs, by_steps
from rsverify.provers.theorems import (
    NotShownError,
    Theorem,
    X,
    Y,
    combine,
    equal_to_floor,
    instance,
    law,
    split,
    weight,
)
from rsverify.provers.unfolding import unknowns

_PATIENCE = {-1: (1, 80), 0: (3, 400), 1: (5, 2000), 2: (9, 6000), 3: (9, 20000)}
"""The depth and the steps allowed for one goal about plain numbers, by the patience."""


class Sequences(Scope):
    """A scope whose region holds only plain numbers. What is known of calls and sums is looked up."""

    uses_laws = True
    """False while those laws are themselves being proved."""

    def __init__(self, prover: Prover, where: Region, supposed: Sequence[Literal], hints: Hints) -> None:
        super().__init__(prover, where, supposed, hints)
        self.memory: dict[object, Any] = {}
        self.silent: frozenset[Never] = frozenset()
        """Hypotheses whose instances are given as hints, and are not looked for."""

    @classmethod
    def knowing(cls, prover: Prover, known: Sequence[Literal], *, uses_laws: bool = True) -> Self:
        scope = cls(prover, _narrowed(region(()), known), known, {})
        scope.uses_laws = uses_laws
        return scope

    def given(self, *facts: Fact, hints: Hints | None = None) -> Self:
        key = ("given", facts, tuple(hints or ()))
        if key not in self.memory:
            self.memory[key] = self._with(_narrowed(self.where, facts), facts, hints or {})
        return self.memory[key]

    def supposing(self, hypotheses: Sequence[Never], *, silently: bool = False) -> Self:
        key = ("supposing", *hypotheses)
        if key not in self.memory:
            scope = self.memory[key] = self._with(self.where, hypotheses, {})  # type: ignore[arg-type]
            scope.silent |= frozenset(hypotheses if silently else ())
        return self.memory[key]

    def _with(self, where: Region, facts: Sequence[Fact], hints: Hints) -> Self:
        scope = super()._with(where, facts, hints)
        scope.silent, scope.uses_laws = self.silent, self.uses_laws
        return scope

    def remembered(self, key: object, work: Any, meanwhile: Any = None) -> Any:
        """The work's result. While it is under way, asking again gives `meanwhile`."""
        if key not in self.memory:
            self.memory[key] = meanwhile
            try:
                self.memory[key] = work()
            except BaseException:
                del self.memory[key]
                raise
        return self.memory[key]

    @cached_property
    def variables(self) -> frozenset[Atom]:
        return frozenset(x for item in (*self.supposed, *self.hints) for x in item.variables)

    def new_variable(self, *others: Form) -> Atom:
        return fresh(self.variables.union(*(form.variables for form in others)))

    # What is known

    @cached_property
    def ground(self) -> list[Fact]:
        """The facts that are given about calls, sums and powers."""
        facts = (x for x in (*self.hints, *self.supposed) if isinstance(x, Fact) and unknowns(x.form))
        return [fact for fact in dict.fromkeys(facts) if not size_in(fact)]

    @cached_property
    def hypotheses(self) -> list[Never]:
        return [x for x in dict.fromkeys(self.supposed) if isinstance(x, Never) and x not in self.silent]

    def facts_about(self, part: Atom, others: Sequence[Atom] = ()) -> dict[Fact, Any]:
        """Given facts and instances that speak of the part, each with a way to prove it, if it needs one."""
        found = {fact: self.hints.get(fact) for fact in self.ground if part in unknowns(fact.form)}
        for hypothesis in self.hypotheses:
            for values in completed(hypothesis, part, tuple(others) if hypothesis.size > 1 else ()):
                work = partial(attempt, self._instance, hypothesis, values)
                fact = self.remembered((hypothesis, values), work)
                if fact is not None and part in unknowns(fact.form):
                    found.setdefault(fact, partial(used, hypothesis, values))
        return found

    def _instance(self, hypothesis: Never, values: tuple[Form, ...]) -> Fact | None:
        *guards, denial = denial_last(hypothesis.at(values))
        fact = normal(denial.negated())
        return fact if not size_in(fact) and all(map(self.holds, guards)) else None  # type: ignore[arg-type,return-value]

    def signs(self, part: Atom) -> Hints:
        return self.remembered(("signs", part), lambda: attempt(signs, self, part) or {}, {})

    def holds(self, fact: Fact) -> bool:
        """Whether a side condition is plain to see."""
        if fact.truth is not None:
            return fact.truth
        return normal(fact) in self.allowed or self.remembered(fact, partial(self._holds, fact), False)

    def _holds(self, fact: Fact) -> bool:
        if (number := _said_whole(fact)) is not None:
            calls = [x for x in number.atoms if x.kind == "call"]
            wholes = (x for x in calls if normal(whole(x.form)) in self.facts_about(x))
            return is_whole(number, self.where.integers.union(wholes))
        if outermost(fact.form):
            about = [known for part in unknowns(fact.form) for known in self.facts_about(part)]
            return contradiction([fact.negated(), *self.where.facts, *about]) is not None
        if self.prover.evident(fact, self.where):
            return True
        return contradiction([fact.negated(), *self.where.facts]) is not None

    # Proving

    @property
    def patience(self) -> int:
        return self.prover.memory.get("patience", 0)

    def shown(self, goal: Fact, depth: int = 0) -> Theorem | None:
        """A finished proof. `depth` is how many inductions and termwise comparisons may be stacked."""
        goal = normal(goal)  # type: ignore[assignment]
        if ("proved", goal) not in self.memory:
            work = partial(attempt, self._shown, goal, depth)
            if (theorem := self.remembered((goal, depth, self.patience), work)) is None:
                return None
            self.memory["proved", goal] = theorem
        return self.memory["proved", goal]

    def _shown(self, goal: Fact, depth: int) -> Theorem | None:
        if goal.truth is False:
            return None
        if depth > 0 and (theorem := self.shown(goal, depth - 1)):
            return theorem
        if goal.truth or goal in self.allowed:
            return self.quickly(goal)
        if size_in(goal) or (is_unwieldy(goal) and (_said_whole(goal) or _is_existence(goal))):
            return None if depth > 0 else self.support(goal, (0, 1))
        if depth > 0:
            return self.together([goal], depth).get(goal)
        return Elimination(self, 0, is_guess=depth < 0).proof(goal)

    def glanced(self, goal: Fact) -> Theorem | None:
        """A finished proof of a guess, such as a sign, which is often wrong and so gets little effort."""
        return self.shown(goal, -1)

    def together(self, goals: Sequence[Fact], depth: int) -> Proofs:
        """The first goal, and any of the others that an induction proves with it."""
        bodies = (x.argument for x in unknowns(goals[0].form) if x.kind == "sum")
        is_double = any(x.kind == "sum" and x.form == body for body in bodies for x in body.atoms)
        is_termwise = (is_double and self.hypotheses) or cauchy_schwarz(self, goals[0])
        if not is_termwise and (proved := by_steps(self, goals, depth - 1)):
            return proved
        if theorem := Elimination(self, depth).proof(goals[0]):
            return {goals[0]: theorem}
        later = (
            by_steps(self, goals, depth - 1 if bases == 1 else 0, bases)
            for bases in range(1, 3 + depth + self.patience)
        )
        return next(filter(None, later), {})

    def by_numbers(self, goal: Fact, facts: Sequence[Fact], is_guess: bool) -> Theorem | None:
        """An unfinished proof that takes each call and sum as a number. Plain factors are set aside."""
        if is_zero(goal.form):
            return None if goal.strict else combine([goal.negated()])
        signed, rest = self._signed_factors(goal, facts)
        if rest.truth is not None:
            return combine([goal.negated()], [weight(rest.form), *signed]) if rest.truth else None
        dropped = set(unknowns(goal.form)).difference(unknowns(rest.form))
        facts = [fact for fact in facts if dropped.isdisjoint(unknowns(fact.form))]
        # Once every unknown is gone, sampling discards a false goal at once, so the rest deserve more.
        depth, ticks = _PATIENCE[self.patience + (-1 if is_guess else not unknowns(rest.form))]
        where = projected(self.where, rest.variables.union(*(fact.variables for fact in facts))).given(*facts)
        search, key = partial(self._scalar, rest, where, depth), ("by numbers", rest, where, depth)
        if key not in self.prover.memory:
            self.prover.memory[key] = self.prover.briefly(ticks, search)
        theorem = self.prover.memory[key]
        return (
            split(rest, combine([goal.negated()], [rest, *signed]), theorem)
            if theorem and signed
            else theorem
        )

    def _scalar(self, goal: Fact, where: Region, depth: int) -> Theorem | None:
        """Looking inside a power is slow, so at first one with a whole exponent is only a number."""
        powers = [x for x in unknowns(goal.form) if x.kind == "power" and self.holds(whole(x.arguments[1]))]
        names = {x: variable(f"[power {k}]") for k, x in enumerate(powers)}
        values = {x: name.form for x, name in names.items()}
        if theorem := self.prover.theorem(goal.replaced(values), where.replaced(values), depth):
            return instance(theorem, {name: x.form for x, name in names.items()})
        return self.prover.theorem(goal, where, depth) if self.patience else None

    def _signed_factors(self, goal: Fact, facts: Sequence[Fact]) -> tuple[list[tuple[Fact, int]], Fact]:
        """The factors whose sign is plain to see, with their exponents, and the goal without them."""
        scale, pieces = factors(goal.form)
        signed, rest, known = list[tuple[Fact, int]](), constant(scale), [*self.where.facts, *facts]
        for piece, n in pieces if len(pieces) > 1 or any(n != 1 for _, n in pieces) else ():
            options = [Fact(piece * side, goal.strict or n < 0) for side in (1, -1)]
            is_seen = (
                (not outermost(piece) and self.holds(option)) or contradiction([option.negated(), *known])
                for option in options
            )
            fact = next(compress(options, is_seen), options[0] if n % 2 == 0 and not goal.strict else None)
            signed += [(fact, n)] if fact else []
            rest *= piece**n if fact is None else 1 if fact.form == piece or n % 2 == 0 else -1
        return (signed, Fact(rest, goal.strict)) if signed else ([], goal)

    # Side conditions

    def candidates(self, literal: Fact, depths: Sequence[int]) -> Iterator[tuple[Fact, Theorem | None]]:
        if (number := _said_whole(literal)) is not None and number.atoms[0].form != number:
            yield literal, attempt(equal_to_floor, number)
        if _is_existence(literal):
            base, exponent = literal.form.atoms[0].arguments
            for name, (needs, _) in LAWS.items():
                if "exists" in name and all(self.holds(f.replaced({X: base, Y: exponent})) for f in needs):
                    yield literal, law(name, base, exponent)
        if not outermost(literal.form) or _is_existence(literal):
            yield from super().candidates(literal, depths[:2] if literal == FALSE else depths)
            return
        size = size_in(literal)
        for fact in (Fact(size, True), Fact(-size, True)) if size else (literal,):
            yield fact, attempt(Elimination(self, 0).proof, fact)
        if size:
            yield literal, attempt(Elimination(self, 0).proof, literal)

    def generalised(self, literal: Never, user: Theorem) -> Theorem:
        if (found := self.remembered(literal, partial(self._never, literal))) is None:
            raise NotShownError(literal)
        return Theorem("generalise", *found, user)

    def _never(self, literal: Never) -> tuple[list[Atom], list[Fact], Theorem] | None:
        variables, facts = literal.opened(self.variables)
        if proof := contradiction([*facts, *self.where.facts]):
            return variables, facts, self.given(*facts).closed(proof)
        ordered = denial_last(facts)
        for denial in ordered[::-1][: 1 if outermost(ordered[-1].form) else None]:
            inner = self.given(*(fact for fact in ordered if fact != denial))
            if not _said_whole(denial) and (proof := inner.shown(denial.negated())):
                return variables, facts, proof
        return None


def _narrowed(where: Region, literals: Sequence[Literal]) -> Region:
    """By the facts about plain numbers. Those that the simple ones make evident would only cost cases."""
    plain = [x for x in literals if isinstance(x, Fact) and not outermost(x.form) and not _is_existence(x)]
    where = where.given(*(x for x in plain if _said_whole(x) or all(not a.arguments for a in x.form.atoms)))
    return where.given(*(x for x in plain if not where.box.enclose(x.form).exceeds_zero(x.strict)))


def _is_existence(fact: Fact) -> bool:
    return any(part.kind == "exists" for part in fact.form.atoms)


def _said_whole(fact: Fact) -> Form | None:
    floors = (part.argument for part in fact.form.atoms if part.kind == "floor")
    return next((u for u in floors if normal(fact) == normal(whole(u))), None)


@lru_cache(maxsize=1 << 12)
def projected(where: Region, wanted: frozenset[Atom]) -> Region:
    """What the region says of the wanted variables, where the others are easily eliminated."""
    for x in by_name(where.variables - wanted):
        lines = {fact: linear(fact.form, x) for fact in where.facts if x in fact.variables}
        slopes = {fact: line[0].rational for fact, line in lines.items() if line and line[0].rational}
        pairs = [(u, v) for u in slopes for v in slopes if slopes[u] > 0 > slopes[v]]
        if len(slopes) == len(lines) and len(pairs) <= len(slopes):
            sums = (Fact(v.form * slopes[u] - u.form * slopes[v], u.strict or v.strict) for u, v in pairs)
            where = where.free_of(x).given(*sums)
    return where
