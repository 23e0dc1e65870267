"""Tell an accepted proof: the steps that carry it, with the signs and the rearranging left to a fold."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from rsverify.exposition.derivations import Derived, Deriver, is_wholeness
from rsverify.exposition.document import Link, listed
from rsverify.exposition.formulas import Formulas, as_fraction
from rsverify.exposition.notation import Notation
from rsverify.exposition.places import Place, branches, induction_of, stem_of
from rsverify.exposition.roles import Product, Roles, is_plain, products, tangent_at
from rsverify.exposition.statements import Part
from rsverify.exposition.tidying import size, tidied
from rsverify.exposition.told import Told, Words
from rsverify.kernel import forms
from rsverify.kernel.certificates import Checked
from rsverify.kernel.facts import Fact, Literal, normal
from rsverify.kernel.forms import Form
from rsverify.terms import Term, number
from rsverify.terms.building import substituted

_LONGEST_SUM, _DEEPEST_ALGEBRA, _MOST_ROUTINE = 110, 2, 12
_ZERO, _ONE = number(0), number(1)
_SOURCES = ("le", "lt", "eq", "ne", "whole", "tends", "eventually")
_LOGARITHMS = "by taking logarithms"
_PHRASES = {
    "taylor": "by Taylor's theorem",
    "termwise": "term by term",
    "peel": "by taking a term off the end of the range",
    "empty": "since the range is empty",
    "generalise": "by contradiction, term by term",
}


class _Argued(NamedTuple):
    steps: list[Told]
    reason: Words = ()
    """How the aim follows, after the steps. It is empty if that is routine."""
    cases: tuple[Told, ...] = ()

    @property
    def body(self) -> tuple[Told, ...]:
        return (*self.steps, *(self.cases or [Told(reason=self.reason)]))


class Teller:
    def __init__(self, checked: Checked, notation: Notation, lemmas: Mapping[frozenset, str]) -> None:
        """`lemmas` gives the id of the claim that concludes each clause."""
        self._checked, self._notation, self._lemmas = checked, notation, lemmas
        self._formulas, self._deriver = (
            Formulas(checked.statement, notation.is_traced),
            Deriver(checked, lemmas),
        )
        self._roles = Roles(checked, lemmas, notation.has_model)
        self._taken = {*notation.taken, *notation.symbols}
        self._numbers: dict[object, list[tuple[frozenset, int]]] = {}
        self._scales: dict[int, Fraction] = {}
        """For each inequality that is a step, the size of its form as it was written."""
        self._held: set[tuple[frozenset, Literal]] = set()
        self._visited: set[tuple[frozenset, Derived]] = set()
        self._count = 0
        self.routine: dict[Told, None] = {}
        """The algebra that was passed over."""

    def claim(self, claim: Term, part: Part) -> tuple[Told, ...]:
        """Nothing if it is plainly true, or arises only in cases that are impossible."""
        place, goals, is_equation = Place(frozenset(part.given)), self._goals(claim, part), claim.op == "eq"
        for given, derived in goals:
            self._note(derived, place.given(*given))
        told, before = list[Told](), set[tuple]()
        for given, derived in goals:
            count = self._count
            body = self._argued(derived, place.given(*given), is_equation).body
            is_converse = is_equation and given in before
            if not is_converse or self._count > count:
                lead = "Conversely" if is_converse else "Case" * bool(given)
                told += [Told(given=self._all(given, place), body=body, lead=lead)] if lead else body
            before.add(given)
        return tuple(told)

    def _goals(self, claim: Term, part: Part) -> list[tuple[tuple[Fact, ...], Derived]]:
        """Each proof of the claim, with those conditions of its branch that it needs and the others lack."""
        sources = {x for x in claim.parts() if x.op in _SOURCES}
        excluded = {normal(x.negated()) for given in part.given for x in self._formulas.facts(given)}
        own = [
            (goal, self._checked.steps[place].clause)
            for goal, place in self._checked.proofs
            if goal.source in sources and excluded.isdisjoint(map(normal, goal.known))
        ]
        found = {}
        for goal, clause in own:
            needed = (x for x in goal.known if isinstance(x, Fact) and normal(x) in clause)
            given = tuple(x for x in needed if any(x.negated() in other.known for other, _ in own))
            if derived := self._deriver.derived(clause, goal.fact):
                found[given, clause] = given, derived
        general = [each for each in found.values() if not each[0]]
        return general if len(general) > (claim.op == "eq") else list(found.values())

    def _note(self, derived: Derived, place: Place) -> None:
        """Every main fact and what is supposed there, so that two opposite ones are told as an equation."""
        place = place.given(*derived.guards)
        if (place.supposed, derived) in self._visited or not self._roles.carries(derived):
            return
        self._visited.add((place.supposed, derived))
        self._held.add((place.supposed, normal(derived.fact)))
        for lemma in derived.lemmas:
            self._note(lemma, place)
        for part in derived.parts:
            self._note(part, place.given(induction_of(derived)))
        for facts, branch in branches(derived):
            self._note(branch, place.given(*facts))

    def _argued(self, derived: Derived, place: Place, is_equation: bool) -> _Argued:
        if forms.is_zero(derived.fact.form):
            return _Argued([])
        chain, steps = self._roles.chain(derived), list[Told]()
        core, lemmas = chain[-1], [x for link in chain for x in link.lemmas if x not in chain]
        # From u <= exp(u) - 1 the provers get that u <= 0 if exp(u) <= 1, which is just to take logarithms.
        tangents = [x for x in lemmas if (u := tangent_at(x)) and (-u).primitive == core.fact.form.primitive]
        cited = {k for lemma in lemmas if lemma not in tangents for k in self._lemma(lemma, place, steps)}
        for literal in core.step.clause - core.denial if core.step.rule == "combination" else ():
            if isinstance(literal, Fact):
                cited |= {self._number(normal(core.shown(literal)), place)} - {0}
        by: Words = ("by ", frozenset(cited)) if cited else ()
        if core.cases:
            atoms = core.shown(core.cases[0][0]).form.atoms
            is_told = self._roles.carries(core) or all(x.kind == "variable" for x in atoms)
            cases = self._cases(core, place, is_equation) if is_told else ()
            inside = [x for case in cases for x in case.walk()]
            reasons = {x.reason for x in inside if x.reason}
            if not any(x.number for x in inside) and reasons == {(_LOGARITHMS,)}:
                return _Argued(steps, (f"{_LOGARITHMS}, case by case", *_using(cited)))
            return _Argued(steps, () if cases else by, cases)
        if core.step.rule == "induction":
            return _Argued(steps, self._induction(core, place, steps))
        if self._roles.is_main(core):
            return _Argued(steps, self._reason(core, place, cited))
        if tangents:
            return _Argued(steps, (_LOGARITHMS, *((" in ", frozenset(cited)) if cited else ())))
        if is_equation:
            return _Argued(steps, by)
        if (
            core.step.rule == "enclosure"
            and len(core.fact.form.terms) > 1
            and not cited
            and not is_plain(core.fact)
        ):
            sign = _sign(core.fact, self._term(core.fact.form, place))
            return _Argued(steps, ("by rearranging to ", sign, ", which the ranges of its terms show"))
        reason = self._sum(core, place, cited) or by
        if len(steps) == 1 and reason == ("by ", {steps[0].number}) and not (steps[0].given or steps[0].body):
            # The one step only restates the aim.
            self._numbers = {key: [x for x in own if x[1] not in cited] for key, own in self._numbers.items()}
            return _Argued([], steps[0].reason)
        return _Argued(steps, reason)

    def _lemma(self, derived: Derived, place: Place, steps: list[Told]) -> list[int]:
        """Add its steps, and give the numbers by which to cite it."""
        roles = self._roles
        if not roles.is_weighty(derived):
            return []
        if derived.bound:
            is_state = self._notation.has_model and any(map(is_wholeness, derived.guards))
            place = place.naming(derived.bound, self._taken, "s'" * is_state).given(*derived.guards)
            place = replace(place, guards=(*place.guards, *derived.guards))
        if known := self._number(normal(derived.fact), place):
            return [known]
        core, carries = roles.chain(derived)[-1], roles.carries(derived)
        is_sign = len(derived.fact.form.terms) == 1 and derived.fact.form.atoms[-1].kind == "sum"
        if is_sign or (not carries and place.depth >= _DEEPEST_ALGEBRA):
            self._pass_over(derived.fact, place)
            return []
        is_law = core.step.rule in ("use", "law") and core.step.clause not in self._lemmas
        is_link = not roles.is_main(core) and not core.cases and len(products(core)) < 2
        if (carries and is_link) or (is_law and core is not derived):
            return [k for lemma in derived.lemmas for k in self._lemma(lemma, place, steps)]
        return [self._step(derived, replace(place, depth=place.depth + (not carries)), steps, is_law)]

    def _step(self, derived: Derived, place: Place, steps: list[Told], is_law: bool) -> int:
        fact = derived.fact
        is_equation = self._is_equation(fact, place)
        claim, scale = self._said(fact, place, is_equation), None
        if not is_law:
            argued = self._argued(derived, place, is_equation)
        elif derived.step.rule == "use":
            argued = _Argued([], (f"by {self._roles.source(derived)}",))
        else:
            claim, words = self._tangent(derived, place)
            argued, scale = _Argued([], (words,)), as_fraction(fact.form.scale)
        steps += argued.steps
        reason = argued.reason or ("by algebra",) * (not argued.cases)
        told, last = Told((claim,), reason, self._all(place.guards, place), argued.cases), steps[-1:]
        if (
            is_law
            and is_equation
            and last
            and replace(last[0], claims=told.claims) == replace(told, number=self._count)
        ):
            told, self._count = replace(told, claims=(*steps.pop().claims, claim)), self._count - 1
        own = self._numbered([normal(fact), *[normal(Fact(-fact.form))] * is_equation], place)
        if not is_equation:
            self._scales[own] = scale or self._formulas.written_scale(fact)
        steps.append(replace(told, number=own))
        return own

    def _pass_over(self, fact: Fact, place: Place) -> None:
        if len(self.routine) < _MOST_ROUTINE:
            supposed = (x for x in place.supposed if isinstance(x, Fact | Term))
            given = sorted((x if isinstance(x, Term) else self._said(x, place) for x in supposed), key=repr)
            self.routine[Told((self._said(fact, place),), given=tuple(given))] = None

    def _cases(self, derived: Derived, place: Place, is_equation: bool) -> tuple[Told, ...]:
        told, has_plain_case = [], False
        for facts, branch in branches(derived):
            argued = self._argued(branch, replace(place.given(*facts), guards=()), is_equation)
            has_plain_case |= not any(argued)
            told += [Told(given=self._all(facts, place), body=argued.body, lead="Case")] * any(argued)
        if len({each.body for each in told}) == 1 and not has_plain_case:
            return told[0].body
        rest = Told(lead="Otherwise", body=(Told(),))
        return (*told, rest) if told and has_plain_case else tuple(told)

    def _induction(self, derived: Derived, place: Place, steps: list[Told]) -> Words:
        variables, measure, *_ = derived.step.arguments
        key = (induction_of(derived), *(part.fact for part in derived.parts))
        if known := self._number(key, place):
            return "by ", frozenset([known])
        if earlier := self._numbers.get(key):
            return "by the argument for ", frozenset([earlier[0][1]])
        bound, values = derived.values.binding(variables)
        # It may use the statement's own letters again, except those that stay free in it.
        again = {*map(stem_of, bound)} - {x.name for part in derived.parts for x in part.fact.variables}
        taken = self._taken - again - {self._notation.symbols.get(name) for name in again}
        inner = replace(place.naming(bound, taken), guards=(), depth=0).given(induction_of(derived))
        own, claims, body = self._numbered([key], place), list[Term](), list[Told]()
        shared = [x for x in derived.parts[0].guards if all(x in part.guards for part in derived.parts)]
        for part in derived.parts:
            within, count = inner.given(*part.guards), self._count
            is_equation = self._is_equation(part.fact, within)
            claim, argued = (
                self._said(part.fact, within, is_equation),
                self._argued(part, within, is_equation),
            )
            if more := self._all([x for x in part.guards if x not in shared], inner):
                claim = Term("implies", Term("and", *more), claim)
            if claim not in claims or self._count > count:
                body.append(Told((claim,), body=argued.body, lead="For"))
            claims += [claim] * (claim not in claims)
        reason = ("by induction on ", self._term(values(measure - measure.terms.get((), 0)), inner))
        given = self._all([*place.guards, *shared], inner)
        steps.append(Told(tuple(claims), reason, given, body[0].body if len(body) == 1 else tuple(body), own))
        return "by ", frozenset([own])

    def _reason(self, derived: Derived, place: Place, cited: set[int]) -> Words:
        rule, arguments, clause = derived.step
        if clause in self._lemmas:
            return "by ", Link(self._lemmas[clause]), *_using(cited)
        if rule == "use":
            return f"by {self._roles.source(derived)}", *_using(cited)
        if rule == "law":
            claim, words = self._tangent(derived, place)
            return "from ", claim, f", {words}", *_using(cited)
        if derived.approach:
            inner = place.naming(derived.approach.bound, self._taken)
            large = inner.names[derived.approach.bound[0].name]
            step = self._number(normal(derived.approach.fact), inner.given(*derived.approach.guards))
            source = frozenset([step]) if step else self._said(derived.approach.fact, inner)
            return "by letting ", large, " tend to infinity in ", source, *_using(cited - {step})
        if rule != "mean_value":
            return _PHRASES.get(rule, "by steps that only the certificate gives"), *_using(cited)
        form, x, low, high, is_strict = arguments
        (point,), values = derived.values.binding([x])
        inner = place.naming([point], self._taken, "u")
        start, end = (self._term(derived.values(y), place) for y in (low, high))
        return (
            *("since ", self._term(values(form), inner), " rises" if is_strict else " never falls"),
            *(" as ", inner.names[point.name], " goes from ", start, " to ", end),
            *(", by the sign of its derivative", *_using(cited)),
        )

    def _tangent(self, derived: Derived, place: Place) -> tuple[Term, str]:
        exponent = tangent_at(derived)
        assert exponent is not None
        if any(part.kind == "log" for part in exponent.atoms):
            value = self._term(forms.exp(exponent), place)
            claim = Term("le", Term("log", value), Term("add", value, number(-1)))
            return claim, "as log lies below its tangent at 1"
        value = self._term(exponent, place)
        return Term("le", Term("add", _ONE, value), Term("exp", value)), "as exp lies above its tangent at 0"

    def _sum(self, derived: Derived, place: Place, cited: set[int]) -> Words:
        """The aim, up to a positive factor, as a sum of multiples of earlier steps and of plain signs."""
        multiples, others, rest = list[Words](), list[Term](), set(cited)
        for product in products(derived):
            numbered = ((fact, self._number(normal(fact), place)) for fact, n in product if n == 1)
            fact, step = next((pair for pair in numbered if pair[1] in self._scales), (None, 0))
            if fact is None:
                others.append(self._product(product, place))
                continue
            product.remove((fact, 1))
            ratio = Fact(forms.constant(as_fraction(fact.form.scale) / self._scales[step]))
            weight = self._product([(ratio, 1), *product], place)
            times: Words = ("(", weight, ") times ") if weight.op == "add" else (weight, " times ")
            multiples.append((*(times if weight is not _ONE else ()), frozenset([step])))
            rest.discard(step)
        total = tidied(Term("add", *others, _ZERO, _ZERO))
        if size(total) > _LONGEST_SUM or not (multiples or total.variables):
            return ()
        if not multiples:
            return (
                "by rearranging to ",
                _sign(derived.fact, total),
                *(_using(rest) or [", as the signs of its factors show"]),
            )
        multiples += [(Term("le", _ZERO, total),)] * bool(total.variables)
        return "by adding " if len(multiples) > 1 else "from ", *listed(multiples), *_using(rest)

    def _product(self, product: Product, place: Place) -> Term:
        single = forms.product(fact.form**n for fact, n in product if len(fact.form.terms) == 1)
        sides = [_ONE, self._term(single, place)], [_ONE, _ONE]
        for fact, n in product:
            if len(fact.form.terms) != 1:
                sides[n < 0].append(Term("pow", self._term(fact.form, place), number(abs(n))))
        return tidied(Term("div", Term("mul", *sides[0]), Term("mul", *sides[1])))

    def _is_equation(self, fact: Fact, place: Place) -> bool:
        return not fact.strict and (place.supposed, normal(Fact(-fact.form))) in self._held

    def _all(self, facts: Sequence[Fact], place: Place) -> tuple[Term, ...]:
        return tuple(self._said(fact, place) for fact in dict.fromkeys(facts) if not fact.truth)

    def _said(self, fact: Fact, place: Place, is_equation: bool = False) -> Term:
        return substituted(self._formulas.comparison(fact, is_equation), place.names)

    def _term(self, form: Form, place: Place) -> Term:
        return substituted(self._formulas.term(form), place.names)

    def _number(self, key: object, place: Place) -> int:
        """Of an earlier step that shows it and supposes no more, or 0."""
        return next((k for supposed, k in self._numbers.get(key, ()) if supposed <= place.supposed), 0)

    def _numbered(self, keys: Sequence[object], place: Place) -> int:
        self._count += 1
        for key in keys:
            self._numbers.setdefault(key, []).append((place.supposed, self._count))
        return self._count


def _sign(fact: Fact, term: Term) -> Term:
    return Term("lt" if fact.strict else "le", _ZERO, term)


def _using(cited: set[int]) -> Words:
    return (", using ", frozenset(cited)) if cited else ()
