"""Turn a claim into symbolic goals: one set for each listed value, sign and branch."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import sympy

from rsverify.claims.context import OutsideHypothesesError
from rsverify.claims.definition import Claim, drawn_domains, listed_inputs
from rsverify.claims.distributions import Distributions
from rsverify.claims.domains import Interval
from rsverify.claims.induction import FinalStage, Unfolding
from rsverify.claims.laws import Law, SymbolicDistribution
from rsverify.claims.limits import SMALL, traced_function
from rsverify.claims.provers import Comparison
from rsverify.claims.relations import Compared, Limit, Order, leaves
from rsverify.claims.result import describe
from rsverify.claims.tracing import Term, Trace, UntraceableError, as_comparison, evident, expression, written


@dataclass
class Path:
    """What a claim asserts down one path, under `trace.hypotheses`."""

    trace: Trace
    listed: Mapping[str, Any]
    signs: Mapping[str, int]
    goals: list[Comparison] = field(default_factory=list)
    orders: list[tuple[sympy.Expr, sympy.Expr]] = field(default_factory=list)
    limits: list[tuple[sympy.Expr, sympy.Expr, str]] = field(default_factory=list)
    sufficient: list[Comparison] = field(default_factory=list)
    """Conditions that a proof of a limit needs. The claim may hold where one of them fails."""
    laws: list[Law] = field(default_factory=list)
    symbols: dict[str, sympy.Symbol] = field(default_factory=dict)
    unfolding: Unfolding | None = None

    def __str__(self) -> str:
        cases = [f"{name} = {describe(value)}" for name, value in self.listed.items()]
        cases += [f"{name} {'>' if sign > 0 else '<'} 0" for name, sign in self.signs.items()]
        cases += [f"{'' if taken else 'not '}{written(test)}" for test, taken in self.trace.branches.items()]
        return ", ".join(cases)


def paths(claim: Claim, *, role: str = "direct") -> Iterator[Path]:
    """`role` says what a stage is: "direct", or the "base" or the "step" of an induction."""
    signed = [name for name, domain in claim.domains.items() if getattr(domain, "excludes_zero", False)]
    for listed, signs in product(listed_inputs(claim), product((1, -1), repeat=len(signed))):
        choices: list[bool] | None = []
        while choices is not None:
            path = Path(Trace(choices=choices), listed, dict(zip(signed, signs, strict=True)))
            try:
                with path.trace.active():
                    _follow(claim, path, role)
            except OutsideHypothesesError:
                pass
            except Exception as error:
                # The search has already run the claim on numbers; this is code that symbols cannot follow.
                raise UntraceableError from error
            else:
                yield path
            choices = path.trace.next_choices()


def _follow(claim: Claim, path: Path, role: str) -> None:
    inputs = dict(path.listed)
    for name, domain in drawn_domains(claim).items():
        inputs[name] = _stand_in(name, domain, path, role)
    for part in leaves(claim(**inputs)):
        if isinstance(part, Compared):
            path.goals.append(as_comparison(part))
        elif isinstance(part, Order):
            path.orders.append((expression(part.left), expression(part.right)))
        elif isinstance(part, Limit):
            path.limits.append((traced_function(part, path.trace), expression(part.target), part.approach))
        else:
            raise UntraceableError
    if path.trace.uses_floats:
        raise UntraceableError
    if path.unfolding is not None:
        if SMALL in path.unfolding.parameters:
            raise UntraceableError
        if role == "step":
            _assume_for_next_stage(claim, inputs, path.unfolding)
        path.laws += [stage.law for stage in path.unfolding.stages.values()]


def _stand_in(name: str, domain: Any, path: Path, role: str) -> Any:
    if isinstance(domain, Interval):
        path.symbols[name] = _symbol(name, domain, path.signs.get(name))
        path.trace.hypotheses.extend(end for end in _ends(path.symbols[name], domain) if not evident(end))
        return Term(path.symbols[name])
    if isinstance(domain, Distributions):
        point = [_symbol(f"{name}.{index}", interval) for index, interval in enumerate(domain.coordinates)]
        known = [end for ends in map(_ends, point, domain.coordinates) for end in ends]
        path.trace.random.update(point)
        path.laws.append(Law("E", set(point), known))
        return SymbolicDistribution(path.laws[-1], point)
    if role == "base":
        return FinalStage(path.trace)
    path.unfolding = Unfolding(path.trace)
    return path.unfolding.stage("a")


def _symbol(name: str, domain: Interval, sign: int | None = None) -> sympy.Symbol:
    signs = {"integer" if domain.is_integer else "real": True}
    if sign is not None:
        end = domain.high if sign > 0 else domain.low
        if end is not None and sign * end <= 0:
            raise OutsideHypothesesError
        signs["positive" if sign > 0 else "negative"] = True
    elif domain.low is not None and domain.low >= 0:
        signs["nonnegative" if 0 in domain else "positive"] = True
    elif domain.high is not None and domain.high <= 0:
        signs["nonpositive" if 0 in domain else "negative"] = True
    return sympy.Symbol(name, **signs)


def _ends(symbol: sympy.Symbol, domain: Interval) -> Iterator[Comparison]:
    if domain.low is not None:
        yield Comparison(sympy.Rational(domain.low), "<" if domain.is_open_below else "<=", symbol)
    if domain.high is not None:
        yield Comparison(symbol, "<" if domain.is_open_above else "<=", sympy.Rational(domain.high))


def _assume_for_next_stage(claim: Claim, inputs: dict[str, Any], unfolding: Unfolding) -> None:
    """The induction hypothesis: the claim itself, at the stage that each action leads to."""
    (name,) = (name for name, value in inputs.items() if value is unfolding.stages["a"])
    trace = unfolding.trace
    trace.is_closed, obligations = True, list(trace.obligations)
    for stage in list(unfolding.stages.values()):
        try:
            parts = leaves(claim(**{**inputs, name: stage.following}))
        except OutsideHypothesesError:
            raise UntraceableError from None
        for hypothesis in (as_comparison(part) for part in parts if isinstance(part, Compared)):
            if hypothesis not in unfolding.known:
                unfolding.known.append(hypothesis)
    trace.obligations[:] = obligations
