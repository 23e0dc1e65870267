"""Finish a theorem: prove each of its hypotheses from what may be supposed, and cut it out."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache, partial
from itertools import product
from typing import TYPE_CHECKING, Self

from rsverify.errors import UndefinedError
from rsverify.kernel import forms, rules
from rsverify.kernel.facts import FALSE, Fact, Literal, Never, RejectedError, closure, nonzero, normal, whole
from rsverify.kernel.forms import Atom, Form, TooLargeError
from rsverify.provers.linear import contradiction
from rsverify.provers.regions import Region, is_whole, tightened
from rsverify.provers.theorems import NotShownError, Theorem, equal_to_floor, law, split, weakenings

if TYPE_CHECKING:
    from rsverify.provers.goals import Prover

Hints = dict[Fact, Callable[[], Theorem]]
"""Facts, each with a way to prove it."""
Support = tuple[Fact, Theorem]
_MAX_CUTS = 400
_DEPTHS = (0, 1, 3)
_TICKS = 150


def in_order(literals: Iterable[Literal]) -> list:
    """Larger facts first, since cutting one brings in the conditions of its parts. Never by hash."""
    return sorted(literals, key=_rank)


@lru_cache(maxsize=1 << 16)
def _rank(literal: Literal) -> tuple:
    facts = [literal] if isinstance(literal, Fact) else in_order(literal.facts)
    text = "".join(f"{fact.form.key}{fact.strict};" for fact in facts)
    return isinstance(literal, Fact), -len(text), text


class Scope:
    """What a proof may suppose: the facts of a region, the denial of its goal, and what they imply."""

    def __init__(self, prover: "Prover", where: Region, supposed: Iterable[Literal], hints: Hints) -> None:
        self.prover, self.where = prover, where
        self.supposed = tuple(map(normal, supposed))
        self.allowed = closure(self.supposed)
        self.hints: Hints = {Fact(fact.form.primitive, fact.strict): proof for fact, proof in hints.items()}
        self._supports: dict[Fact, Support] = {}
        self._under_way: set[Fact] = set()
        self.index: Atom | None = None
        """That of the sum whose terms are being looked at."""

    @classmethod
    def of(cls, prover: "Prover", where: Region, goal: Fact, hints: Hints) -> "Scope":
        wholes = (whole(x.form) for x in sorted(where.integers, key=lambda x: x.key))
        return cls(prover, where, [*where.facts, *wholes, goal.negated()], hints)

    def given(self, *facts: Fact, hints: Hints | None = None) -> Self:
        return self._with(self.where.given(*facts), facts, hints or {})

    def denying(self, goal: Fact) -> Self:
        """The denial may be supposed, but is kept out of the region, which would then have no points."""
        return self._with(self.where, [goal.negated()], {})

    def _with(self, where: Region, facts: Sequence[Fact], hints: Hints) -> Self:
        scope = type(self)(self.prover, where, [*self.supposed, *facts], self.hints | hints)
        scope._supports, scope.index = dict(self._supports), self.index
        return scope

    def cases(
        self, fact: Fact, if_so: Callable[["Scope"], Theorem], if_not: Callable[["Scope"], Theorem]
    ) -> Theorem:
        if normal(fact) in self.allowed:
            return if_so(self)
        first = self.given(fact).finished(if_so)
        return split(fact, first, self.given(fact.negated()).finished(if_not)) if first.uses(fact) else first

    def finished(self, build: Callable[["Scope"], Theorem]) -> Theorem:
        return self.closed(build(self))

    def covered(self, branches: Sequence[tuple[list[Fact], Callable[["Scope"], Theorem]]]) -> Theorem:
        """Split on the branches' facts until one of them applies, or nothing is left."""
        live = [item for item in branches if not any(normal(f.negated()) in self.allowed for f in item[0])]
        for facts, build in live:
            if all(fact.truth or normal(fact) in self.allowed for fact in facts):
                return build(self)
        if not live or self.where.is_plainly_empty:
            return self._support(FALSE)[1]
        fact = next(fact for fact in live[0][0] if not fact.truth and normal(fact) not in self.allowed)
        return self.cases(fact, lambda scope: scope.covered(live), lambda scope: scope.covered(live))

    def closed(self, theorem: Theorem, besides: Iterable[Fact] = ()) -> Theorem:
        allowed = self.allowed | closure(besides)
        for _ in range(_MAX_CUTS):
            self.prover.tick()
            if theorem.clause <= allowed:
                return theorem
            literal = in_order(theorem.clause - allowed)[0]
            if isinstance(literal, Never):
                theorem = self.generalised(literal, theorem)
            else:
                fact, proof = self._support(literal)
                theorem = split(fact, theorem, proof)
        raise NotShownError

    def generalised(self, literal: Never, user: Theorem) -> Theorem:
        raise NotShownError

    def quickly(self, fact: Fact) -> Theorem | None:
        """A finished proof that takes no search."""
        if fact.truth or normal(fact) in self.allowed:
            return contradiction([fact, fact.negated()])
        try:
            return self.support(fact, ())
        except NotShownError:
            return None

    def support(self, fact: Fact, depths: Sequence[int]) -> Theorem:
        """A finished proof, by the small means that serve for a side condition."""
        stronger, theorem = self._support(normal(fact), depths)  # type: ignore[arg-type]
        if stronger != normal(fact):
            user = Theorem("combination", [[(fact, 1)], [(fact.negated(), 1)]], [])
            theorem = self.closed(split(stronger, user, theorem), [fact.negated()])
        return theorem

    def _support(self, literal: Fact, depths: Sequence[int] = _DEPTHS) -> Support:
        """The literal or a stronger fact, with a finished proof."""
        if literal not in self._supports:
            if literal in self._under_way:
                raise NotShownError
            self._under_way.add(literal)
            try:
                self._supports[literal] = self._first_support(literal, depths)
            finally:
                self._under_way.remove(literal)
        return self._supports[literal]

    def _first_support(self, literal: Fact, depths: Sequence[int]) -> Support:
        for fact, proof in self.hints.items():
            if literal in weakenings(fact):
                # A part of the plan that fails must be withdrawn, so that failure is not caught.
                theorem = proof()
                with suppress(NotShownError):
                    return fact, self.closed(theorem, [fact.negated()])
        for fact, found in self.candidates(literal, depths):
            with suppress(NotShownError, UndefinedError, TooLargeError, RejectedError):
                if found is not None:
                    return fact, self.closed(found, [fact.negated()])
        raise NotShownError(literal)

    def candidates(self, literal: Fact, depths: Sequence[int]) -> Iterator[tuple[Fact, Theorem | None]]:
        """Ways to prove a literal, the cheapest first."""
        yield from ((literal, theorem) for theorem in self._by_shape(literal))
        size = size_in(literal)
        stronger = [Fact(size, True), Fact(-size, True), literal] if size else [literal]
        yield from ((fact, self.searched(fact, self.where, -1)) for fact in stronger)
        offered = [fact for fact in self.hints if fact not in self._under_way]
        known = [*(fact for fact in in_order(self.allowed) if isinstance(fact, Fact)), *offered]
        yield from ((fact, contradiction([fact.negated(), *known])) for fact in stronger)
        # The plain region has had most of these questions asked of it already.
        yield from ((fact, self.searched(fact, self.where, d)) for d in depths if d < 2 for fact in stronger)
        for depth in depths:
            for where, fact in product(dict.fromkeys(self._regions), stronger):
                yield fact, self.prover.briefly(_TICKS * 3**depth, partial(self.searched, fact, where, depth))

    def searched(self, fact: Fact, where: Region, depth: int) -> Theorem | None:
        return (
            self.prover.evident_theorem(fact, where) if depth < 0 else self.prover.theorem(fact, where, depth)
        )

    @cached_property
    def _regions(self) -> list[Region]:
        """The region; then with what having a value says, which costs cases; then with everything."""
        extra = [fact for fact in self.allowed if isinstance(fact, Fact) and not is_unwieldy(fact)]
        redundant = {
            weaker for fact in self.supposed if isinstance(fact, Fact) for weaker in weakenings(fact)
        }
        conditions = [fact for fact in extra if fact not in redundant]
        new = [fact for fact in conditions if not self.is_evident(fact)]
        plain = self.where.given(*(fact for fact in new if all(a.kind != "abs" for a in fact.form.atoms)))
        valued = self.where.given(*new)
        everything = valued.given(*(fact for fact in extra if fact in self.supposed))
        return [self.where, plain, valued, everything, everything.given(*self.hints)]

    def is_evident(self, fact: Fact) -> bool:
        return self.prover.evident(fact, self.where) is not None

    def _by_shape(self, literal: Fact) -> Iterator[Theorem | None]:
        """Whole numbers, bounds that wholeness tightens, identities, and what a power needs."""
        integers = self.where.integers
        for raw in (*self.supposed, *self.hints):
            if isinstance(raw, Fact) and raw != literal and tightened(raw, integers) == literal:
                varying = literal.form - literal.form.terms.get((), 0)
                unit = literal.form * (1 / varying.scale)
                if is_whole(unit, integers) and (loose := contradiction([raw, Fact(-1 - unit)])):
                    yield split(Fact(1 + unit, True), Theorem("integrality", -unit), loose)
        for part in literal.form.atoms:
            if (
                part.kind == "floor"
                and literal == normal(whole(part.argument))
                and is_whole(part.argument, integers)
            ):
                yield equal_to_floor(part.argument)
        if not literal.strict and forms.is_zero(literal.form):
            yield Theorem("combination", [[(literal.negated(), 1)]], [])
        if literal.strict and literal.form.atoms and (part := literal.form.atoms[0]).kind == "exists":
            yield from (law(name, *part.arguments) for name in rules.LAWS if "exists" in name)


def size_in(fact: Fact) -> Form | None:
    """u, if the fact says that u is not 0."""
    sizes = (part.argument for part in fact.form.atoms if part.kind == "abs")
    return next((u for u in sizes if normal(fact) == normal(nonzero(u))), None)


def is_unwieldy(fact: Fact) -> bool:
    """Whether it is about wholeness or the existence of a power. Such facts only slow the search."""
    return any(part.kind in ("floor", "exists") for part in fact.form.atoms)
