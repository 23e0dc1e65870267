"""Facts about sums, from facts about their terms. A mean is a sum with weights that add up to 1."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from rsverify.kernel.facts import Fact, in_range, normal
from rsverify.kernel.forms import ONE, Atom, Form, binder, folded, log, replace, total
from rsverify.provers.factoring import parts
from rsverify.provers.goals import attempt, outermost
from rsverify.provers.scopes import Hints
from rsverify.provers.theorems import Theorem, combine, from_logarithms, split

if TYPE_CHECKING:
    from rsverify.provers.theories import Theory

_LEMMA_DEPTH = 3


class Mean(NamedTuple):
    """The sum of `weight` times something over a range. Without a known weight, it is 1."""

    variable: Atom
    low: Form
    high: Form
    weight: Form

    def of(self, form: Form) -> Form:
        return folded("sum", self.weight * form, self.variable, self.low, self.high)

    def termwise(self, body: Form, *chosen: Form) -> Theorem:
        return Theorem("termwise", body, self.variable, self.low, self.high, chosen)


def averages(theory: "Theory", goal: Fact, depth: int) -> Hints:
    """What holds term by term, summed; but only where that speaks of no new sum."""
    sums = [part for part in linked(theory, goal) if part.kind == "sum"]
    if theory.index is not None:
        sums = [part for part in sums if theory.index in part.variables]
    (index,) = theory.new_variables(1, goal.form)
    means: dict[Mean, dict[Atom, Form]] = {}
    for part in sums:
        body = replace(part.argument, {part.index: index.form})
        mean = Mean(index, part.arguments[1], part.arguments[2], ONE)
        weighted = (mean._replace(weight=a.form) for a in body.atoms if a.kind == "call")
        mean = next((m for m in weighted if _adds_to_one(theory, m)), mean)
        means.setdefault(mean, {})[part] = body / mean.weight
    found = Hints()
    for mean, bodies in means.items():
        seeds = [Fact(mean.weight), *map(Fact, bodies.values())]
        inner = theory.given(*in_range(index, mean.low, mean.high)).with_instances(seeds)
        inner.index = index
        reach = {*sums, *outermost(mean.of(ONE))}
        guesses = dict.fromkeys(_guesses(inner, mean, bodies), False) | dict.fromkeys(
            _aims(inner, goal, mean, bodies), True
        )
        for lemma, is_aim in guesses.items():
            added = attempt(mean.of, lemma.form)
            held = {part for part in outermost(added or ONE) if part.kind == "sum"}
            if added is None or not held & bodies.keys() or not held <= reach:
                continue
            proof = (
                inner.shown(lemma, max(depth, _LEMMA_DEPTH))
                if is_aim
                else inner.from_near_facts(lemma, _LEMMA_DEPTH)
            )
            if proof is not None:
                fact = Fact(_normalised(theory, mean, added), lemma.strict)
                found[fact] = partial(summed, inner, mean, lemma, proof, fact)
    return found


def linked(theory: "Theory", goal: Fact) -> list[Atom]:
    """The calls and sums of the goal, of the hypotheses on its variables, and of the facts about those."""
    near = (
        fact for fact in theory.where.facts if len(fact.form.atoms) > 1 and fact.variables & goal.variables
    )
    found = dict.fromkeys(part for fact in (goal, *near) for part in outermost(fact.form))
    groups = [outermost(fact.form) for fact in (*theory.where.facts, *theory.hints)]
    while new := [part for group in groups if found.keys() & group for part in group if part not in found]:
        found.update(dict.fromkeys(new))
    return list(found)


def _adds_to_one(theory: "Theory", mean: Mean) -> bool:
    one = normal(Fact(mean.of(ONE) - 1))
    return one in theory.hints or one in theory.allowed


def _normalised(theory: "Theory", mean: Mean, added: Form) -> Form:
    if not _adds_to_one(theory, mean):
        return added
    return replace(added, {binder("sum", mean.weight, *mean[:3]): ONE})


def _guesses(inner: "Theory", mean: Mean, bodies: dict[Atom, Form]) -> Iterator[Fact]:
    """What is known of each term, and each body's sign and bounds."""
    known = [fact for fact in inner.hints if mean.variable in fact.variables]
    yield from (Fact(fact.form) for fact in known)
    for body in bodies.values():
        if mean.weight != ONE and body != ONE and inner.where.box.enclose(body).exceeds_zero(True):
            yield Fact(body, True)
        elif body != ONE:
            yield Fact(body)
        for call in (part for part in outermost(body) if mean.variable in part.variables):
            for value in bounds_on(call, known):
                if (moved := attempt(replace, body, {call: value})) is not None:
                    yield from (Fact(body - moved), Fact(moved - body))


def _aims(inner: "Theory", goal: Fact, mean: Mean, bodies: dict[Atom, Form]) -> Iterator[Fact]:
    """The user's hints, and what the goal says of each term if it is linear in the sums."""
    for variable, hint in inner.prover.memory.get("lemmas", ()):
        yield Fact(replace(hint.form, {variable: mean.variable.form}))
    groups = goal.form.grouped(bodies.__contains__)
    if len(groups) > 1 and all(
        not monomial or (len(monomial) == 1 and monomial[0][1] == 1) for monomial in groups
    ):
        pointwise = total(
            c * bodies[m[0][0]] if m else c * int(mean.weight != ONE) for m, c in groups.items()
        )
        yield Fact(pointwise, goal.strict and mean.weight != ONE)


def bounds_on(call: Atom, facts: list[Fact]) -> Iterator[Form]:
    for fact in facts:
        groups = fact.form.grouped(lambda part: call in part.form.all_atoms)
        slope, rest = groups.pop(((call, 1),), None), groups.pop((), ONE * 0)
        if slope is not None and slope.rational is not None and not groups:
            yield -rest / slope


def summed(inner: "Theory", mean: Mean, lemma: Fact, proof: Theorem, fact: Fact) -> Theorem:
    body, added = mean.weight * lemma.form, mean.of(lemma.form)
    span = in_range(*mean[:3])

    def term_by_term(user: Theorem) -> Theorem:
        denial = Fact(-body, True)
        product = split(lemma, combine([denial], [Fact(mean.weight), Fact(lemma.form)]), proof)
        return Theorem("generalise", [mean.variable], [*span, denial], inner.closed(product, [denial]), user)

    if lemma.strict:
        # Were the sum not positive, no term and so no weight would be, yet the weights add to 1.
        weighty = Fact(mean.weight, True)
        within = Fact(added - body)
        each = combine([weighty, lemma], [within], [Fact(-added)])
        each = split(lemma, split(within, each, term_by_term(mean.termwise(body, mean.variable.form))), proof)
        each = inner.closed(each, [weighty, Fact(-added)])
        weightless = Theorem(
            "generalise", [mean.variable], [*span, weighty], each, mean.termwise(-mean.weight)
        )
        theorem = split(
            Fact(-mean.of(ONE)), combine([Fact(-mean.of(ONE))], [Fact(mean.of(ONE) - 1)]), weightless
        )
    else:
        theorem = term_by_term(mean.termwise(body))
    if added == fact.form:
        return theorem
    one = mean.of(ONE)
    (share,) = (added.grouped(one.atoms.__contains__)[monomial] for monomial in one.terms)
    raw = Fact(added, lemma.strict)
    return split(raw, combine([fact.negated()], [raw], zeros=[(one - 1, -share)]), theorem)


def logarithmic_forms(theory: "Theory") -> Hints:
    """Comparisons by their logarithms, over the rate. Bellman equations become linear."""
    found = Hints()
    for fact in theory.hints:
        for logs, proof in in_logarithms(theory, fact).items():
            found[logs] = proof
            for rate in _rates(theory):
                divided = Fact(logs.form / rate, fact.strict)
                found[divided] = partial(combine, [divided.negated(), Fact(rate, True)], [logs])
    return found


def in_logarithms(theory: "Theory", fact: Fact) -> Hints:
    """The comparison of the logarithms, if the fact compares two positive products of sums and exps."""
    sides = sorted(parts(fact.form), key=lambda side: side.ordered[0][1] < 0)
    sums = [part for part in fact.form.atoms if part.kind != "exp"]
    if len(sides) != 2 or not sums or any(part.kind != "sum" for part in sums):
        return {}
    if not all(theory.quickly(Fact(part.form, True)) for part in sums):
        return {}
    if (difference := attempt(lambda u, v: log(u) - log(-v), *sides)) is None:
        return {}
    logs = Fact(difference, fact.strict)
    return {logs: partial(from_logarithms, -sides[1], sides[0], logs.negated())}


def _rates(theory: "Theory") -> Iterator[Form]:
    """What multiplies a call in an exponent, made positive."""
    exponents = (a.argument for fact in theory.hints for a in fact.form.atoms if a.kind == "exp")
    rates = (c.primitive for u in exponents for m, c in u.grouped(lambda a: a.kind == "call").items() if m)
    for rate in dict.fromkeys(rate for rate in rates if rate.rational is None):
        yield from (rate * side for side in (1, -1) if theory.quickly(Fact(rate * side, True)))
