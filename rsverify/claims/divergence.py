"""Refute an order claim by a family of inputs along which the ratio of its sides is proved to diverge."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from rsverify.claims.acceptance import accepted
from rsverify.claims.definition import Claim
from rsverify.claims.domains import Interval, Listed
from rsverify.claims.reading import folded
from rsverify.claims.relations import Compared, Order, Throughout, leaves
from rsverify.claims.stand_ins import membership
from rsverify.claims.symbols import Symbolic, UntraceableError, refuse
from rsverify.claims.tracing import Event, Trace
from rsverify.kernel.certificates import Checked
from rsverify.provers.decision import decide
from rsverify.terms import Term, number, text, variable
from rsverify.terms.building import conjunction

Family = Callable[[Any], Mapping[str, Any]]
_SECONDS = 4.0
_INDEX = variable("t")


class Divergence(NamedTuple):
    inputs: dict[str, Any]
    """Each a number, or a formula in t as text."""
    certificate: dict[str, Any]
    checked: Checked


class _FamilyTrace(Trace):
    def assume(self, condition: Compared | Throughout) -> None:
        """A member of the family must meet the hypotheses."""
        self.events.append(Event("asserts", self.comparison(condition)))


def diverges(claim: Claim, family: Family) -> Divergence | None:
    """For large whole t the inputs are within the claim, a left side is positive, and right / left -> 0."""
    try:
        inputs, statements = _statements(claim, family)
    except (UntraceableError, Exception):
        return None
    for statement in statements:
        certificate = decide(statement, seconds=_SECONDS, search=False).certificate
        if certificate and (checked := accepted(certificate, statement, "proved")):
            return Divergence(inputs, certificate, checked)
    return None


def _statements(claim: Claim, family: Family) -> tuple[dict[str, Any], list[Term]]:
    trace, wholes = _FamilyTrace(names={"t"}, large=_INDEX), []
    with trace.running(), trace.under([_INDEX], lambda claimed: Term("eventually", _INDEX, claimed)):
        inputs = dict(family(Symbolic(_INDEX)))
        for name, domain in claim.domains.items():
            if isinstance(domain, Interval):
                for condition in membership(trace.term(inputs[name]), domain):
                    if condition.op == "whole":
                        wholes.append(Term("all", _INDEX, Term("implies", Term("whole", _INDEX), condition)))
                    else:
                        trace.events.append(Event("asserts", condition))
                inputs[name] = (
                    inputs[name] if type(inputs[name]) is Symbolic else trace.term(inputs[name]).args[0]
                )
            elif type(inputs[name]) is Symbolic or inputs[name] not in domain:
                refuse(f"{name} leaves its domain")
        orders = [part for part in leaves(claim(**inputs)) if isinstance(part, Order)]
        sides = [(trace.term(order.left), trace.term(order.right)) for order in orders]
    shown = {name: text(trace.term(x)) if type(x) is Symbolic else x for name, x in inputs.items()}
    endings = (
        [
            Term("eventually", _INDEX, Term("lt", number(0), left)),
            Term("tends", _INDEX, Term("div", right, left), number(0)),
        ]
        for left, right in sides
    )
    return shown, [folded(trace.events, conjunction([*wholes, *ending])) for ending in endings]


def guessed_families(claim: Claim, near: Mapping[str, Any]) -> Iterator[Family]:
    """One variable goes to an end of its interval, and the rest stay at `near`."""
    if all(isinstance(domain, Interval | Listed) for domain in claim.domains.values()):
        for name, domain in claim.domains.items():
            for approach in _approaches(domain) if isinstance(domain, Interval) else ():
                yield lambda t, name=name, approach=approach: {**near, name: approach(t)}  # type: ignore[misc]


def _approaches(domain: Interval) -> Iterator[Callable[[Any], Any]]:
    for end, side in ((domain.high, 1), (domain.low, -1)):
        if end is None:
            yield lambda t, side=side: t if side > 0 else -t  # type: ignore[misc]
        elif not domain.is_integer:
            yield lambda t, end=end, side=side: end + -side / t  # type: ignore[misc]
    if (
        not domain.is_integer
        and (domain.low is None or domain.low < 0)
        and (domain.high is None or domain.high > 0)
    ):
        yield from (lambda t: 1 / t, lambda t: -1 / t)
