"""The statement that a claim makes, read by running it on symbols down every path."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from rsverify.claims.chains import Line
from rsverify.claims.context import OutsideHypothesesError
from rsverify.claims.definition import Claim, drawn_domains, listed_inputs
from rsverify.claims.distributions import Distributions
from rsverify.claims.domains import Interval
from rsverify.claims.relations import Compared, Limit, Order, Throughout, leaves
from rsverify.claims.sequences import AnySequence, Sequences
from rsverify.claims.stages import Stages
from rsverify.claims.stand_ins import AnyDistribution, AnyMDP, membership
from rsverify.claims.symbols import Symbolic, UntraceableError, refuse
from rsverify.claims.tracing import Event, Trace, is_partial
from rsverify.provers.patterns import Formula
from rsverify.terms import Term, number, variable
from rsverify.terms.building import TRUE, conjunction, substituted, unused

CONSTANT = "constant of the order"
"""The name under which an order claim's hidden constant is traced. No Python argument can have it."""
_MAX_PATHS = 256


class Path(NamedTuple):
    trace: Trace
    listed: Mapping[str, Any]
    stand_ins: Mapping[str, Any]
    conclusions: list[Term] | None
    """None if the path is outside the hypotheses."""


@dataclass(frozen=True)
class Reading:
    general: Term
    """With the hidden constant as a variable."""
    paths: list[Path] = field(default_factory=list)

    @property
    def has_constant(self) -> bool:
        return CONSTANT in self.general.variables

    @property
    def is_exact(self) -> bool:
        """Otherwise it speaks of every number in some enclosure, and may fail where the claim holds."""
        return not any(path.trace.enclosed for path in self.paths)

    def statement(self, constant: Term | None = None) -> Term:
        return substituted(self.general, {CONSTANT: constant or number(1)})

    @property
    def lemmas(self) -> list[tuple[Term, Term]]:
        return list(dict.fromkeys(lemma for path in self.paths for lemma in path.trace.lemmas))

    @property
    def citations(self) -> list[tuple[Claim, Term, dict[str, Any]]]:
        cited = (item for path in self.paths for item in path.trace.citations)
        return list(
            {
                (claim, place, *values.items()): (claim, place, values) for claim, place, values in cited
            }.values()
        )

    @property
    def stronger(self) -> Term | None:
        parts = [part for path in self.paths for part in path.trace.stronger]
        return conjunction(parts) if parts else None

    def label(self, comparison: Term | None) -> str:
        return next(
            (path.trace.labels[comparison] for path in self.paths if comparison in path.trace.labels), ""
        )


def is_symbolic_domain(claim: Claim) -> bool:
    domains = drawn_domains(claim).values()
    return (
        all(isinstance(domain, Interval | Distributions | Sequences | Stages) for domain in domains)
        and all(getattr(domain, "is_whole_domain", True) for domain in claim.domains.values())
        and sum(isinstance(domain, Stages) for domain in domains) <= 1
    )


def read(claim: Claim) -> Reading:
    """Raises UntraceableError, with the reason, if symbols cannot follow the claim faithfully."""
    paths: list[Path] = []

    def below(listed: Mapping[str, Any], choices: list[bool], start: int) -> Term:
        """What is claimed from the event `start` on, given the outcome of each comparison before it."""
        if len(paths) == _MAX_PATHS:
            refuse(f"it has more than {_MAX_PATHS} cases")
        paths.append(path := _followed(claim, listed, choices))

        def otherwise(place: int) -> Term:
            earlier = [event.choice for event in path.trace.events[:place] if event.kind == "branches"]
            first, other = path.trace.events[: place + 1], len(paths)
            claimed = below(listed, [*earlier, False], place + 1)
            if paths[other].trace.events[: place + 1] != [*first[:-1], first[-1]._replace(choice=False)]:
                refuse("it does not do the same on every call")
            return claimed

        return folded(path.trace.events, conjunction(path.conclusions or ()), start, otherwise)

    general = conjunction(below(listed, [], 0) for listed in listed_inputs(claim))
    if not general.variables <= {CONSTANT}.union(*(path.trace.names for path in paths)):
        refuse("it keeps a number from inside a sum, a mean or a limit")
    return Reading(general, paths)


def folded(
    events: list[Event], last: Term, start: int = 0, otherwise: Callable[[int], Term] | None = None
) -> Term:
    """The proposition that a run of events makes. `otherwise` gives the other way at a branch."""
    claimed = last
    for place, (kind, term, _) in reversed(list(enumerate(events))[start:]):
        if kind == "branches":
            claimed = Term("if", term, claimed, (otherwise or refuse)(place))  # type: ignore[arg-type]
        elif kind in ("supposes", "knows") and claimed is not TRUE:
            later, body = claimed.args if claimed.op == "implies" else (TRUE, claimed)
            claimed = Term("implies", conjunction([term, later]), body)
        elif kind == "asserts" or (kind == "computes" and term not in _valued(claimed) and is_partial(term)):
            claimed = conjunction([Term("defined", term) if kind == "computes" else term, claimed])
    return claimed


@cache
def _valued(proposition: Term) -> frozenset[Term]:
    """The terms that have a value wherever the proposition holds."""
    op, args = proposition.op, proposition.args
    if op == "and":
        return frozenset().union(*map(_valued, args))
    if op == "if":
        return _valued(args[0]) | (_valued(args[1]) & _valued(args[2]))
    return frozenset() if op in ("implies", "all", "each") else frozenset(proposition.parts())


def _followed(claim: Claim, listed: Mapping[str, Any], choices: list[bool]) -> Path:
    trace = Trace(choices=choices, names=set(claim.domains))
    stand_ins = dict(_stand_ins(claim, trace))
    inputs = {name: x.stage if isinstance(x, AnyMDP) else x for name, x in stand_ins.items()}
    conclusions: list[Term] | None = None
    try:
        with trace.running(), suppress(OutsideHypothesesError):
            conclusions = [conclusion(trace, part) for part in leaves(claim(**listed, **inputs))]
    except Exception as error:
        # The search has run the claim on numbers, so this is code that symbols cannot follow.
        raise UntraceableError(
            trace.flaw or f"on symbols it raises {type(error).__name__}: {error}"
        ) from error
    trace.events[:] = _known_first(trace.events)
    if trace.bound:
        raise UntraceableError("it assumes something inside a sum or a mean")
    return Path(trace, listed, stand_ins, conclusions)


def _known_first(events: list[Event]) -> list[Event]:
    """Each entry's bounds once, and before what needs them for a value.

    A hypothesis that may itself lack a value stays behind what shows that it has one.
    """
    ordered: list[Event] = []
    for event in events:
        if event.kind != "knows":
            ordered.append(event)
        elif event not in ordered:
            place = len(ordered)
            while place and ordered[place - 1].kind in ("computes", "asserts") and not is_partial(event.term):
                place -= 1
            ordered.insert(place, event)
    return ordered


def _stand_ins(claim: Claim, trace: Trace) -> Iterator[tuple[str, Any]]:
    for name, domain in drawn_domains(claim).items():
        if isinstance(domain, Interval):
            trace.events += [Event("supposes", x) for x in membership(variable(name), domain)]
            yield name, Symbolic(variable(name))
        elif isinstance(domain, Sequences):
            yield name, AnySequence(trace, name, domain)
        else:
            yield (
                name,
                AnyDistribution(trace, name, domain) if isinstance(domain, Distributions) else AnyMDP(trace),
            )


def conclusion(trace: Trace, relation: Any) -> Term:
    if isinstance(relation, Compared | Throughout):
        claimed = trace.comparison(relation)
        if isinstance(relation, Line):
            trace.labels[claimed] = relation.label
            for cited in relation.cites:
                values = {name: _told(trace, value) for name, value in cited.values.items()}
                trace.citations.append((cited.claim, claimed, values))
        return claimed
    if isinstance(relation, Order):
        return Term(
            "le", trace.term(relation.left), Term("mul", variable(CONSTANT), trace.term(relation.right))
        )
    if not isinstance(relation, Limit):
        refuse("it rests on a simulation, or calls a case vacuous")
    return trace.limit(relation)


def _told(trace: Trace, value: Any) -> Term | Formula:
    """A value for a lemma changes nothing in the statement, so what it computes is forgotten."""
    index, before = unused("index", trace.names), len(trace.events)
    trace.bound.append(index)
    told = Formula((index,), trace.term(value(Symbolic(index)))) if callable(value) else trace.term(value)
    trace.bound.pop()
    trace.events[before:] = [event for event in trace.events[before:] if event.kind == "branches"]
    return told
