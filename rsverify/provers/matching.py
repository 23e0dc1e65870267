"""Find the instances of a quantified hypothesis that speak of the calls at hand."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache

from rsverify.kernel.facts import Fact, Never, bound
from rsverify.kernel.forms import BINDERS, Atom, Form, linear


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
