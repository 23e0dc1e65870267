"""Take the sums, products and calls out of a goal one at a time, by what is known of each."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from rsverify.kernel.facts import Fact, normal
from rsverify.kernel.forms import BINDERS, ZERO, Atom, is_zero, total
from rsverify.provers import side_lemmas
from rsverify.provers.goals import attempt
from rsverify.provers.linear import contradiction
from rsverify.provers.ranges import Range
from rsverify.provers.theorems import Theorem, combine, split
from rsverify.provers.unfolding import Equation, is_regular, line_in, ratio, unfolding, unknowns
from rsverify.provers.unrolling import is_recursive

if TYPE_CHECKING:
    from rsverify.provers.sequences import Sequences

Known = dict[Fact, Any]
"""Facts, each with a way to prove it, or None if it is supposed."""
Move = tuple[Fact, Callable[[], Theorem]]
"""A new goal, and a proof that it implies the old."""
_MOST_GOALS, _MOST_STRAYS, _MOST_TAKEN, _MOST_UNFOLDINGS = 40, 12, 9, 40


class Elimination:
    """One search. With `depth`, it may also prove estimates for a sum, and compare sums term by term."""

    def __init__(self, scope: "Sequences", depth: int, *, is_guess: bool = False) -> None:
        self.scope, self.depth, self.is_guess = scope, depth, is_guess
        self._goals_left = _MOST_GOALS * (1 + scope.patience)
        self._others = [part for fact in scope.ground for part in unknowns(fact.form)]
        self._derived, self._estimates = Known(), Known()
        self._may_stray = self._was_held_back = False

    def proof(self, goal: Fact) -> Theorem | None:
        """A finished proof."""
        if unknowns(goal.form):
            self._derived = self._aligned(
                {fact: self.scope.hints.get(fact) for fact in self.scope.ground}, goal
            )
            if self.depth:
                self._derived |= attempt(side_lemmas.cauchy_schwarz, self.scope, goal) or {}
        theorem = self._proof(goal, frozenset(), frozenset())
        if theorem is None and self._was_held_back and not self.is_guess:
            self._may_stray, self._goals_left = True, _MOST_STRAYS * (1 + self.scope.patience)
            theorem = self._proof(goal, frozenset(), frozenset())
        return theorem

    def _aligned(self, facts: Known, goal: Fact) -> Known:
        """The facts in the form that speaks of the goal's parts."""
        found, others = Known(), [*unknowns(goal.form), *self._others]
        for given, reason in facts.items():
            fact, proof = given, reason
            for _ in range(_MOST_UNFOLDINGS):
                equation = unfolding(self.scope, fact.form, others)
                if equation is None or (new := attempt(equation.applied, fact)) is None:
                    break
                fact, proof = new, partial(_after, partial(equation.carrying, fact), {fact: proof})
            found[Fact(fact.form.primitive, fact.strict)] = proof
        return found

    def _proof(self, goal: Fact, gone: frozenset[Atom], kept: frozenset[Atom]) -> Theorem | None:
        """The parts that are `gone` may not come back, and those that are `kept` stay to the end."""
        scope = self.scope
        scope.prover.tick()
        if goal.truth is not None:
            return scope.quickly(goal) if goal.truth else None
        links: list[Move] = []
        first = goal
        while len(links) < _MOST_UNFOLDINGS and (equation := unfolding(scope, goal.form, self._others)):
            links.append((equation.applied(goal), partial(equation.carrying, goal.negated())))
            goal = links[-1][0]
        theorem = (
            self._unfolded_proof(goal, gone, kept) if goal.truth is None else self._proof(goal, gone, kept)
        )
        if theorem is None:
            return None
        for new, link in reversed(links):
            theorem = split(new, link(), theorem)
        return scope.closed(theorem, [first.negated()])

    def _unfolded_proof(self, goal: Fact, gone: frozenset[Atom], kept: frozenset[Atom]) -> Theorem | None:
        self._goals_left -= 1
        if self._goals_left < 0:
            return None
        parts = sorted(unknowns(goal.form), key=self._rank)
        about = {part: self._facts(part, parts) for part in parts}
        known = {fact: proof for facts in about.values() for fact, proof in facts.items()}
        theorem = contradiction([goal.negated(), *self.scope.where.facts, *known])
        if theorem and (theorem := attempt(self._finished, theorem, goal, known)):
            return theorem
        for part in parts if len(gone) < _MOST_TAKEN else ():
            if part not in kept:
                for new, link in self._moves(goal, part, about[part], gone):
                    if theorem := attempt(self._followed, goal, new, link, gone | {part}, kept):
                        return theorem
                kept |= {part}
        return attempt(self._by_numbers, goal, parts, known)

    def _followed(
        self, goal: Fact, new: Fact, link: Callable[[], Theorem], gone: frozenset[Atom], kept: frozenset[Atom]
    ) -> Theorem | None:
        theorem = self._proof(new, gone, kept)
        return theorem and self.scope.closed(split(new, link(), theorem), [goal.negated()])

    def _rank(self, part: Atom) -> tuple:
        is_old_call = part.kind == "call" and part in self._others
        may_unroll = self.depth and part.kind == "call" and is_recursive(self.scope, part)
        return (
            not may_unroll,
            part.kind not in BINDERS,
            part.kind == "power",
            is_old_call,
            -len(part.key),
            part.key,
        )

    def _is_held_back(self, fact: Fact, part: Atom, goal: Fact) -> bool:
        """A recursion can be followed for ever, so at first it is only followed to values in sight."""
        kin = {x for x in unknowns(fact.form) if (x.kind, x.name) == ("call", part.name)}
        is_held = not self._may_stray and not kin <= {*unknowns(goal.form), *self._others}
        self._was_held_back |= is_held
        return is_held

    def _facts(self, part: Atom, parts: Sequence[Atom]) -> Known:
        derived = {fact: proof for fact, proof in self._derived.items() if part in unknowns(fact.form)}
        return self.scope.facts_about(part, parts) | derived

    def _finished(self, theorem: Theorem, goal: Fact, known: Known) -> Theorem:
        return self.scope.closed(_cut(theorem, known), [goal.negated()])

    def _by_numbers(self, goal: Fact, parts: Sequence[Atom], known: Known) -> Theorem | None:
        """The facts that speak of nothing else; with depth, also those one link away."""
        tried: list[Fact] | None = None
        for reach in range(2 if self.depth else 1):
            if reach:
                linked = (x for fact in self._derived if fact in known for x in unknowns(fact.form))
                parts = list(dict.fromkeys([*parts, *linked]))
            for part in parts:
                known = known | self._facts(part, parts) | self.scope.signs(part)
                if reach and line_in(goal.form, part) is None:
                    known |= {f: p for f, p in self._estimates.items() if part in unknowns(f.form)}
            facts = [fact for fact in known if set(unknowns(fact.form)) <= set(parts)]
            # Where all is linear, elimination has done what can be done, short of cases on a coefficient.
            is_spent = parts and not self.scope.patience and all(map(_is_linear, (goal, *facts)))
            if (
                facts != tried
                and not is_spent
                and (theorem := self.scope.by_numbers(goal, facts, self.is_guess))
            ):
                return self._finished(theorem, goal, known)
            tried = facts
        return None

    def _moves(self, goal: Fact, part: Atom, known: Known, gone: frozenset[Atom]) -> Iterator[Move]:
        scope, line = self.scope, line_in(goal.form, part)

        def using(facts: Known) -> Iterator[Move]:
            for fact in facts:
                if gone.isdisjoint(unknowns(fact.form)) and (
                    move := attempt(self._move, goal, part, fact, facts)
                ):
                    yield move

        yield from using({f: p for f, p in known.items() if not self._is_held_back(f, part, goal)})
        if self.depth and part.kind == "sum" and line:
            yield from attempt(list, self._termwise(goal, part)) or ()
        if line and part.kind == "power":
            yield from using(scope.signs(part))
        if self.depth or (part.kind == "power" and not self.is_guess):
            for found in side_lemmas.estimates(scope, part, goal):
                self._estimates |= found
                aligned = self._aligned(found, goal)
                yield from using(aligned if all(part in unknowns(f.form) for f in aligned) else found)
        if line and part.kind != "power":
            yield from using({f: p for f, p in scope.signs(part).items() if f not in known})

    def _move(self, goal: Fact, part: Atom, fact: Fact, known: Known) -> Move | None:
        """Take away the multiple of the fact that removes the part, or put in its value."""
        ours, theirs = line_in(goal.form, part), line_in(fact.form, part)
        opposite = normal(Fact(-fact.form))
        is_equation = not fact.strict and opposite in known
        if theirs is None or (is_equation and fact.form.ordered[0][1] < 0):
            return None
        used = {f: known[f] for f in (fact, opposite) if f in known}
        if ours is None:
            if not is_equation:
                return None
            value = -theirs[1] / theirs[0]

            def proof(above: bool) -> Theorem:
                side = 1 if above else -1
                denial = Fact((part.form - value) * side, True)
                return _cut(combine([denial], zeros=[(fact.form, theirs[0] ** -1 * -side)]), used)

            equation = Equation(part, value, proof)
            return equation.applied(goal), partial(equation.carrying, goal.negated())
        multiple = ratio(ours[0], theirs[0])
        new = Fact(ours[1] - multiple * theirs[1], goal.strict)
        if is_equation:
            return new, lambda: _cut(combine([goal.negated()], [new], zeros=[(fact.form, multiple)]), used)
        factor = Fact(multiple, True)
        if goal.strict and fact.strict and (sign := self.scope.glanced(factor)):
            new = Fact(new.form)
        elif (sign := self.scope.glanced(factor := Fact(multiple))) is None:
            return None
        return new, lambda: _cut(split(factor, combine([goal.negated()], [new], [factor, fact]), sign), used)

    def _termwise(self, goal: Fact, part: Atom) -> Iterator[Move]:
        """The sums over one range are compared alone, or with an equal share of the rest for each term."""
        scope = self.scope
        span = Range(scope.new_variable(goal.form), *part.arguments[1:])
        groups = goal.form.grouped(span.is_that_of)
        if any(monomial and (len(monomial) > 1 or monomial[0][1] != 1) for monomial in groups):
            return
        rest = groups.pop((), ZERO)
        body = total(c * span.body(monomial[0][0]) for monomial, c in groups.items())
        shares = [ZERO] * (len(groups) > 1)
        if rest and is_regular(scope, span):
            share = ratio(rest, span.length)
            if scope.holds(Fact(span.length, True)) or len(share.key) < len(rest.key):
                shares.append(share)
        for share in shares:
            if proof := span.inside(scope).shown(Fact(body + share), self.depth - 1):
                summed = Fact(span.sum(body + share))
                new = Fact(goal.form - summed.form, goal.strict)
                link = partial(combine, [goal.negated()], [new], [summed])
                each = partial(span.summed, scope, body + share, proof)
                yield new, partial(_after, link, {summed: each})


def _is_linear(fact: Fact) -> bool:
    lines = (line_in(fact.form, part) for part in unknowns(fact.form))
    return all(line and not unknowns(line[0]) and not is_zero(line[0]) for line in lines)


def _after(build: Callable[[], Theorem], known: Known) -> Theorem:
    return _cut(build(), known)


def _cut(theorem: Theorem, known: Known) -> Theorem:
    """Without those hypotheses for which a proof is at hand."""
    for fact, proof in known.items():
        if proof is not None and theorem.uses(fact):
            theorem = split(fact, theorem, proof())
    return theorem
