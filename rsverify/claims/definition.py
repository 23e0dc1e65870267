"""The @claim decorator."""

import inspect
from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import product
from pathlib import Path
from typing import Any

from rsverify.arithmetic import Ball
from rsverify.claims.domains import Domain, Interval, Listed, is_strategy
from rsverify.claims.relations import Relation
from rsverify.claims.result import About
from rsverify.errors import InputError


@dataclass(frozen=True, eq=False, repr=False)
class Claim:
    """A statement about every value of its variables. Calling it gives its relation at one input."""

    id: str
    statement: str
    about: About
    domains: Mapping[str, Any]
    function: Callable[..., Relation]
    certificate: Path | None = None
    """A file that may hold its proof. It counts only if the kernel accepts it for the claim as it is now."""
    neighbours: Mapping[str, "Claim"] = field(default_factory=dict)
    """By id, the claims that its `uses` may name."""

    def at(self, **values: Any) -> "Instance":
        """The claim at these values, as the reason for a line of a `chain`. A sequence takes a function."""
        if unknown := sorted(values.keys() - self.domains.keys()):
            raise InputError(f"{self.id} has no variable {unknown[0]}; it has {', '.join(self.domains)}")
        return Instance(self, values)

    def __call__(self, *arguments: Any, **inputs: Any) -> Relation:
        # On plain numbers, 1 / n and x ** 0.5 would round to floats.
        return self.function(*map(_exact, arguments), **{name: _exact(x) for name, x in inputs.items()})

    def __repr__(self) -> str:
        return f"Claim({self.id})"


@dataclass(frozen=True, eq=False)
class Instance:
    claim: Claim
    values: Mapping[str, Any]


def linked(claims: Iterable[Claim]) -> list[Claim]:
    """Copies of the claims of one file or paper, which can find one another by id."""
    by_id: dict[str, Claim] = {}
    for each in claims:
        by_id[each.id] = replace(each, neighbours=ChainMap(by_id, dict(each.neighbours)))
    return list(by_id.values())


def claim(
    id: str | None = None, about: About | None = None, /, **domains: Any
) -> Callable[[Callable], Claim]:
    """Make a claim of a function that returns a relation. Its docstring is the statement.

    Each keyword gives a variable its domain: `reals`, `integers`, `one_of`, `samples`, `distributions`,
    `stages`, a Hypothesis strategy, or a function from earlier variables to a strategy.
    """
    if callable(id):
        raise InputError("write @claim(x=reals(), ...), with brackets and a domain for each variable")

    def decorate(function: Callable[..., Relation]) -> Claim:
        name = id or function.__name__
        try:
            inspect.signature(function).bind(**domains)
        except TypeError as error:
            raise InputError(f"the domains of {name} do not match its arguments: {error}") from None
        for variable, domain in domains.items():
            if not (isinstance(domain, Domain | Listed) or is_strategy(domain) or callable(domain)):
                raise InputError(
                    f"the domain of {variable} in {name} is {domain!r}; pass one such as reals()"
                )
        statement = " ".join((function.__doc__ or name.replace("_", " ")).split())
        given = about or About()
        uses = tuple(used.id if isinstance(used, Claim) else used for used in _listed(given.uses))
        if not all(isinstance(used, str) for used in uses):
            raise InputError(f"{name} uses {given.uses!r}; pass claims or their ids")
        lemmas = {used.id: used for used in _listed(given.uses) if isinstance(used, Claim)}
        given = given if given.uses == uses else replace(given, uses=uses)
        return Claim(name, statement, given, domains, function, neighbours=lemmas)

    return decorate


def listed_inputs(claim: Claim) -> Iterator[dict[str, Any]]:
    """Every combination of the variables whose values are listed."""
    listed = {name: domain.values for name, domain in claim.domains.items() if isinstance(domain, Listed)}
    return (dict(zip(listed, values, strict=True)) for values in product(*listed.values()))


def drawn_domains(claim: Claim) -> dict[str, Any]:
    return {name: domain for name, domain in claim.domains.items() if not isinstance(domain, Listed)}


def describe_domains(claim: Claim) -> str:
    return "; ".join(f"{name}: {_described(domain)}" for name, domain in claim.domains.items())


def stored_inputs(claim: Claim) -> dict[str, Any] | None:
    """The claim's stored counterexample, once it is known to lie in the domain."""
    if claim.about.counterexample is None:
        return None
    inputs = dict(claim.about.counterexample)
    if inputs.keys() != claim.domains.keys():
        raise InputError(f"the counterexample of {claim.id} must give exactly: {', '.join(claim.domains)}")
    for name, domain in claim.domains.items():
        if isinstance(domain, Interval) or isinstance(inputs[name], float):
            inputs[name] = Ball(inputs[name]).exact
        if isinstance(domain, Domain | Listed) and inputs[name] not in domain:
            raise InputError(f"the counterexample of {claim.id} has {name} = {inputs[name]}, not {domain}")
    return inputs


def _listed(uses: Any) -> Iterable[Any]:
    return uses if isinstance(uses, tuple | list | set | frozenset) else [uses]


def _described(domain: Any) -> str:
    if isinstance(domain, Domain | Listed):
        return str(domain)
    text = getattr(domain, "description", None) or getattr(domain, "__name__", None) or repr(domain)
    return f"drawn from {text}" if len(text) < 120 and "lambda" not in text else "drawn by Hypothesis"


def _exact(value: Any) -> Any:
    return Ball(value) if isinstance(value, int | Fraction) and not isinstance(value, bool) else value
