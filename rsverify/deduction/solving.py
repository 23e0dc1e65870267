"""One step of a proof: use its reasons, rewrite by their equations, multiply, take cases, and add up."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, combinations, repeat
from typing import Self

from rsverify.deduction.contexts import Context, cut_of, prover
from rsverify.deduction.pieces import Equation, Offer, calls_in, is_free
from rsverify.kernel.facts import FALSE, Fact, Never, conditions, equation, nonzero, normal
from rsverify.kernel.forms import ONE, ZERO, Atom, Form, Monomial, atom, merged, sign, term, variable
from rsverify.provers.goals import attempt
from rsverify.provers.scopes import in_order
from rsverify.provers.theorems import Theorem, definition, split

Reasons = Callable[[Sequence[Fact], Sequence[Atom]], list[Offer]]
"""What may help to refute these facts, which hold these nameless variables."""
_HOLE = variable("[hole]")
_MOST_CASES, _MOST_REWRITES = 10, 12
_SEARCH = ((0, 400), (1, 1500), (2, 4000), (3, 12_000))
"""The depth of each turn of the scalar provers, and its steps."""


def _no_reasons(facts: Sequence[Fact], variables: Sequence[Atom]) -> list[Offer]:
    return []


class Solver(Context):
    def __init__(self) -> None:
        super().__init__()
        self.reasons: Reasons = _no_reasons
        self.active: list[Fact] = []
        """What the step is about, as rewritten. The denial of its goal is first."""
        self.offers: list[Offer] = []
        self.rules: dict[Atom, Form] = {}
        self.is_side_condition = False

    def child(self) -> Self:
        child = super().child()
        child.active, child.offers, child.rules = list(self.active), list(self.offers), dict(self.rules)
        return child

    def refuted(
        self, facts: Sequence[Fact], reasons: Reasons, variables: Sequence[Atom] = ()
    ) -> Theorem | None:
        """A proof that the facts cannot hold, which supposes only them and what is known here."""
        inner = self.child()
        inner.reasons, inner.active, inner.rules = reasons, list(facts[::-1]), {}
        for fact in facts:
            inner.notice([fact.form] * fact.strict)
            inner.assume(fact)
        inner.offers = reasons(facts, variables)
        return inner._finished(_MOST_CASES)

    def generalises(self, literal: Never) -> bool:
        variables, facts = literal.opened(x for item in self.known for x in item.variables)
        aside = self.child()
        # A lemma's hypothesis must not be shown by that same lemma.
        reasons = _no_reasons if self.is_side_condition else self.reasons
        aside.is_side_condition = True
        ordered = sorted(facts, key=lambda fact: (fact.strict, len(fact.form.key)))
        if theorem := aside.refuted(ordered, reasons, variables):
            self.assume(literal, cut_of(literal, variables, theorem))
        return theorem is not None

    def by_search(self, fact: Fact) -> Theorem | None:
        where = self.near([fact])
        return prover().briefly(_SEARCH[0][1], partial(attempt, prover().theorem, fact, where, 0))

    def _finished(self, cases: int) -> Theorem | None:
        theorem = self._contradiction(cases)
        return theorem and self.discharged(theorem)

    def _contradiction(self, cases: int) -> Theorem | None:
        # A search for a side condition that is false, or is not needed, takes far longer than the step.
        for self.may_search in (False, True):
            if theorem := self._without_cases():
                return theorem
        return self._by_cases(cases)

    def _without_cases(self) -> Theorem | None:
        self._use_offers()
        if theorem := self.by_arithmetic(self.active):
            return theorem
        for is_first in chain([True], repeat(False)):
            if not is_first and not self._equate_calls():
                break
            while self._open_known_cases() | self._rewrite():
                self._use_offers()
            self._multiply()
            if theorem := self.by_arithmetic(self.active):
                return theorem
        return None

    def _by_cases(self, cases: int) -> Theorem | None:
        if cases and (fact := next(self._splits(), None)):
            first = self._case(fact, cases - 1)
            if first is None or not first.uses(fact):
                return first
            second = self._case(fact.negated(), cases - 1)
            return second and split(fact, first, second)
        return self._by_scalar_provers()

    def _case(self, fact: Fact, cases: int) -> Theorem | None:
        inner = self.child()
        inner.assume(fact)
        inner.active.append(fact)
        return inner._finished(cases)

    def _use_offers(self) -> None:
        count = None
        while count != len(self.offers) and not self.absurd:
            count = len(self.offers)
            self.forget_failures()
            self.notice(fact.form for fact in self.active)
            self.offers = [offer for offer in self.offers if not self._takes(offer)]

    def _takes(self, offer: Offer) -> bool:
        if not self.derive(offer.fact, offer.theorem):
            return False
        if offer.fact.truth is None and offer.fact not in self.active:
            self.active.append(offer.fact)
        if offer.equation and offer.equation[0] not in self.rules and self._knows(offer.equation):
            old, self.rules[old] = offer.equation
            self.active += [fact for fact in self.facts if old in fact.form.atoms and fact not in self.active]
        return True

    def _knows(self, rule: Equation) -> bool:
        return all(half.truth or normal(half) in self.known for half in equation(rule[0].form - rule[1]))

    def _rewrite(self) -> bool:
        before, self.active = self.active, list(dict.fromkeys(map(self._rewritten, self.active)))
        self.active = [fact for place, fact in enumerate(self.active) if not (place and fact.truth)]
        return not set(self.active) <= set(before) and not self.absurd

    def _rewritten(self, fact: Fact) -> Fact:
        first = fact
        for _ in range(_MOST_REWRITES):
            old = next((part for part in reversed(fact.form.all_atoms) if part in self.rules), None)
            if old is None or (new := attempt(self._replaced, fact, old)) is None:
                break
            fact = new
        if fact != first and fact.truth is None and normal(fact) not in self.facts:
            self.facts.append(normal(fact))  # type: ignore[arg-type]
        return fact

    def _replaced(self, fact: Fact, old: Atom) -> Fact | None:
        for need in conditions(fact.form):
            if isinstance(need, Fact) and old in need.form.all_atoms:
                self._replaced(need, old)
        template = fact.replaced({old: _HOLE.form})
        new = template.replaced({_HOLE: self.rules[old]})
        theorem = Theorem("equals", template, _HOLE, old.form, self.rules[old])
        return new if self.derive(new, theorem, is_shown=False) else None

    def _equate_calls(self) -> bool:
        """A function has one value at equal arguments."""
        count, calls = len(self.rules), calls_in(fact.form for fact in self.active)
        settled = [part for part in self.rules if part.kind == "call"]
        for new, old in combinations([*settled, *sorted(calls, key=lambda x: (len(x.key), x.key))], 2):
            if new.name == old.name and new is not old and old not in self.rules:
                gaps = [u - v for u, v in zip(new.arguments, old.arguments, strict=True) if u != v]
                halves = [half for gap in gaps for half in equation(gap)]
                if all(half.truth is None for half in halves) and all(map(self.is_plain, halves)):
                    self._equate(old, new)
        return len(self.rules) > count

    def _equate(self, old: Atom, new: Atom) -> None:
        for place, (u, v) in enumerate(zip(old.arguments, new.arguments, strict=True)):
            call = atom(
                "call", *new.arguments[:place], _HOLE.form, *old.arguments[place + 1 :], name=old.name
            )
            for template in equation(call.form - old.form) if u != v else ():
                self.derive(template.replaced({_HOLE: v}), Theorem("equals", template, _HOLE, u, v))
        self.rules[old] = new.form

    def _piecewise(self) -> list[Atom]:
        """The innermost absolute values and signs that are still to be opened."""
        unequal = [fact for each in self.active if normal(fact := nonzero(each.form)) in self.facts]
        found = (part for fact in (*self.active, *unequal) for part in fact.form.all_atoms)
        left = {x: None for x in found if x.kind in ("abs", "sign") and is_free(x) and x not in self.rules}
        return [part for part in left if left.keys().isdisjoint(part.argument.all_atoms)]

    def _open_known_cases(self) -> bool:
        count = len(self.rules)
        for part in self._piecewise():
            for guards, value, proof in _ways(part):
                if all(map(self.is_plain, guards)):
                    halves = zip(equation(part.form - value), (False, True), strict=True)
                    if all(self.derive(half, proof(above)) for half, above in halves):
                        self.rules[part] = value
                    break
        return len(self.rules) > count and not self.absurd

    def _splits(self) -> Iterator[Fact]:
        wanted = [self.lacking(offer.fact, offer.theorem) for offer in self.offers if not offer.is_guessed]
        signs = [
            Fact(part.argument * side, part.kind == "sign") for part in self._piecewise() for side in (1, -1)
        ]
        for fact in (*wanted, *signs):
            if not isinstance(fact, Fact) or any(part.kind == "floor" for part in fact.form.atoms):
                continue
            has_value = all(map(self.holds, conditions(fact.form)))
            if has_value and not self.is_plain(fact) and not self.is_plain(fact.negated()):
                yield fact

    def _multiply(self) -> None:
        """The signs of the products at hand, and multiples of the reasons that speak of the goal's terms."""
        monomials = dict.fromkeys(m for fact in self.active for m, _ in fact.form.ordered if m)
        wanted = [monomial for fact in self.active[:1] for monomial, _ in fact.form.ordered]
        for monomial in monomials:
            if (
                len(monomial) > 1
                or monomial[0][1] != 1
                or monomial[0][0].kind not in ("variable", "call", "sum")
            ):
                self._signed(term(monomial))
        for fact in self.active[1:]:
            for factor in dict.fromkeys(_quotients(wanted, fact.form)):
                for each, theorem in self.multiples(fact, term(factor)):
                    self.derive(each, theorem)

    def _signed(self, form: Form) -> Fact | None:
        """The strongest of the four signs that can be shown."""
        for side in (form, -form):
            if self.is_plain(Fact(side)):
                return Fact(side, self.is_plain(Fact(side, True)))
        return None

    def multiples(self, fact: Fact, factor: Form) -> Iterator[tuple[Fact, Theorem]]:
        """A known fact times the factor or its negative, whichever keeps it true."""
        if not fact.strict and normal(Fact(-fact.form)) in self.known:
            product = Fact(fact.form * factor)
            yield product, Theorem("combination", [[(product.negated(), 1)]], [(fact.form, factor)])
        elif signed := self._signed(factor):
            product = Fact(fact.form * signed.form, fact.strict and signed.strict)
            yield product, Theorem("combination", [[(product.negated(), 1)], [(fact, 1), (signed, 1)]], [])

    def _by_scalar_provers(self) -> Theorem | None:
        goal = self.active[0].negated() if self.active else FALSE
        others = [fact for fact in self.active[1:] if all(part.kind != "floor" for part in fact.form.atoms)]
        wider = self.near([goal, *others], others)
        for depth, ticks in _SEARCH[: 2 if self.is_side_condition else None]:
            for where in dict.fromkeys((self.near([goal]), wider)):
                theorem = prover().briefly(ticks, partial(attempt, prover().theorem, goal, where, depth))
                if theorem and all(map(self.holds, in_order(theorem.clause))):
                    return theorem
        return None


def _ways(part: Atom) -> Iterator[tuple[list[Fact], Form, Callable[[bool], Theorem]]]:
    """Each case of an absolute value or a sign: where it holds, the value, and a proof of either half."""
    u = part.argument
    if part.kind == "abs":
        yield from (([Fact(x)], x, partial(definition, "abs", x=x)) for x in (u, -u))
        return
    yield [Fact(u, True)], ONE, partial(definition, "positive sign", x=u)
    yield [Fact(-u, True)], -ONE, partial(definition, "negative sign", x=u)

    def at_zero(above: bool) -> Theorem:
        return Theorem("equals", Fact(sign(_HOLE.form) * (-1 if above else 1)), _HOLE, ZERO, u)

    yield equation(u), ZERO, at_zero


def _quotients(wanted: Sequence[Monomial], form: Form) -> Iterator[Monomial]:
    for monomial in wanted:
        powers = dict(monomial)
        for own, _ in form.ordered:
            if own and own != monomial and all(powers.get(part, 0) / n >= 1 for part, n in own):
                yield merged(monomial, tuple((part, -n) for part, n in own))
