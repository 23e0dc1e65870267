"""Find the instances of a quantified hypothesis that speak of the calls at hand."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache

from rsverify.kernel.facts import Fact, Never, bound
from rsverify.kernel.forms import BINDERS, ZERO, Atom, Form, linear
from rsverify.provers.theorems import Theorem, instance


def calls_in(facts: Iterable[Fact]) -> list[Atom]:
    return list(dict.fromkeys(part for fact in facts for part in fact.form.all_atoms if part.kind == "call"))


def instances(
    hypothesis: Never, calls: Sequence[Atom], defaults: Sequence[Form] = ()
) -> Iterator[tuple[Form, ...]]:
    """Values for its bound variables. Those that no call fixes take `defaults`."""
    places = [bound(k) for k in range(hypothesis.size)]
    if not places:
        yield ()
    for pattern in _triggers(hypothesis):
        for call in calls:
            if (values := _matched(pattern, call, frozenset(places))) is not None:
                values = dict(zip(places, defaults, strict=False)) | values
                if len(values) == len(places):
                    yield tuple(values[x] for x in places)


@cache
def _triggers(hypothesis: Never) -> list[Atom]:
    """The calls that fix the most variables; of those, the plainest, and then the longest."""
    places = frozenset(bound(k) for k in range(hypothesis.size))
    facts = sorted(hypothesis.facts, key=lambda fact: fact.form.key)
    summed = {
        x for fact in facts for part in fact.form.all_atoms if part.kind in BINDERS for x in [part.index]
    }

    def merit(call: Atom) -> tuple:
        fixed = {x for u in call.arguments if (x := _lone_variable(u, places))}
        is_plain = all(_lone_variable(u, places) or not u.variables & places for u in call.arguments)
        return len(fixed), is_plain, not call.variables & summed, len(call.arguments)

    calls = [call for call in calls_in(facts) if call.variables & places]
    best = max(map(merit, calls), default=())
    return [call for call in calls if merit(call) == best]


def _lone_variable(form: Form, places: frozenset[Atom]) -> Atom | None:
    """The one bound variable of the form, if the form is that variable or its negative, plus something."""
    own = form.variables & places
    line = linear(form, next(iter(own))) if len(own) == 1 else None
    return next(iter(own)) if line and line[0].rational in (1, -1) else None


def _matched(pattern: Atom, call: Atom, places: frozenset[Atom]) -> dict[Atom, Form] | None:
    if (pattern.name, len(pattern.arguments)) != (call.name, len(call.arguments)):
        return None
    values: dict[Atom, Form] = {}
    for wanted, found in zip(pattern.arguments, call.arguments, strict=True):
        if (x := _lone_variable(wanted, places)) is not None:
            slope, intercept = linear(wanted, x)  # type: ignore[misc]
            value = (found - intercept) / slope
            if any(y.kind == "bound" for y in value.variables) or values.setdefault(x, value) != value:
                return None
        elif wanted != found and not any(y.kind == "bound" for y in wanted.variables):
            return None
    return values


@lru_cache(maxsize=1 << 14)
def completed(hypothesis: Never, part: Atom, others: tuple[Atom, ...]) -> list[tuple[Form, ...]]:
    """Values at which the hypothesis may speak of a call, sum or power. `others` fix any left open."""
    places = [bound(k) for k in range(hypothesis.size)]
    found: list[dict[Atom, Form]] = []
    for values in _fits(hypothesis, part):
        more = (rest | values for other in others for rest in _fits(hypothesis, other))
        found += [values] if len(values) == len(places) else more
    return list(dict.fromkeys(tuple(v[x] for x in places) for v in found if len(v) == len(places)))


def _fits(hypothesis: Never, part: Atom) -> Iterator[dict[Atom, Form]]:
    places = frozenset(bound(k) for k in range(hypothesis.size))
    for pattern in denial_last(hypothesis.facts)[-1].form.all_atoms:
        if pattern.variables & places and _shape(pattern) == _shape(part):
            inner = [(u, v) for u in pattern.form.all_atoms for v in part.form.all_atoms if u.kind == "call"]
            values: dict[Atom, Form] = {}
            for ours, theirs in [
                (pattern, part),
                *(pair for pair in inner if len({*map(_shape, pair)}) == 1),
            ]:
                for wanted, found in zip(ours.arguments, theirs.arguments, strict=True):
                    if (x := _lone_variable(wanted, places)) is not None:
                        slope, intercept = linear(wanted, x)  # type: ignore[misc]
                        if all(y.kind != "bound" for y in (found - intercept).variables):
                            values.setdefault(x, (found - intercept) / slope)
            yield values


def _shape(part: Atom) -> tuple:
    return part.kind, part.name if part.kind == "call" else "", len(part.arguments)


def denial_last(facts: Iterable[Fact]) -> list[Fact]:
    """The facts of a quantified literal, with the one that it is likeliest to deny after its guards."""

    def rank(fact: Fact) -> tuple:
        kinds = [part.kind for part in fact.form.all_atoms]
        is_guard = set(kinds) <= {"variable", "bound", "floor"} and not fact.strict
        return (
            sum(kind in ("call", *BINDERS) for kind in kinds),
            not is_guard,
            len(fact.form.key),
            fact.form.key,
        )

    return sorted(facts, key=rank) or [Fact(ZERO)]


def used(hypothesis: Never, values: Sequence[Form]) -> Theorem:
    variables, facts = hypothesis.opened(x for value in values for x in value.variables)
    return instance(Theorem("use", variables, facts), dict(zip(variables, values, strict=True)))
