"""Everything that `rsverify bounds` says: values, limits, thresholds, and the caveats that go with them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from rsverify.arithmetic import Ball, Exact, rational
from rsverify.arithmetic.exact import exact_text, whole_number
from rsverify.arithmetic.working_precision import decided
from rsverify.bounds.catalogue import EXPECTED_REGRET, REGRET, known_derivations, square_root_rival
from rsverify.bounds.evaluation import settled
from rsverify.bounds.lookup import all_bounds, derive, most_regret
from rsverify.bounds.model import Bound, Derivation, Expression, definitions, parameters_of, value_of
from rsverify.bounds.thresholds import Threshold, stays_under
from rsverify.errors import InputError, LimitError, UndecidedError, UndefinedError
from rsverify.notebook import html_table

_COUNTS = {"horizon": 1, "states": 1, "actions": 1, "episodes": 1, "visits": 1, "layer": 0}
_MAX_DIGITS = 1000
_MAX_EXPONENT = 10**30


@dataclass(frozen=True)
class Reading:
    """One bound at the given values. A field is None when a value that it needs was not given."""

    bound: Bound
    value: Ball | None
    limit_value: Ball | None
    missing: tuple[str, ...]
    hypotheses: tuple[tuple[Expression, bool | None], ...]
    under_trivial_from: Threshold | None
    rival: Bound | None
    under_rival_from: Threshold | None
    derivation: Derivation | None
    explicit_value: Ball | None
    notes: tuple[str, ...]

    @property
    def abbreviations(self) -> dict[Expression, Expression]:
        """Those needed to read the bound, its hypotheses and its derivation."""
        steps = self.derivation.steps if self.derivation else ()
        return definitions(self.bound.formula, *self.bound.hypotheses, *(step.formula for step in steps))

    @property
    def fails_hypotheses(self) -> bool:
        return any(holds is False for _, holds in self.hypotheses)


@dataclass(frozen=True, repr=False)
class BoundsSummary:
    values: Mapping[str, Fraction]
    readings: tuple[Reading, ...]
    digits: int

    def __repr__(self) -> str:
        return f"BoundsSummary({self._caption})"

    def _repr_html_(self) -> str:
        rows = (
            (
                reading.bound.id,
                reading.bound.formula,
                "" if reading.value is None else reading.value.decimal(min(self.digits, 6)),
                "\n".join(reading.notes),
            )
            for reading in self.readings
        )
        return html_table(self._caption, rows, columns=("bound", "formula", "value", "notes"))

    @property
    def _caption(self) -> str:
        subject = self.readings[0].bound.id if len(self.readings) == 1 else f"{len(self.readings)} bounds"
        values = ", ".join(f"{name} = {exact_text(value)}" for name, value in self.values.items())
        return f"{subject} at {values}" if values else subject

    def to_json(self) -> dict[str, Any]:
        return {
            "version": 1,
            "parameters": {name: exact_text(value) for name, value in self.values.items()},
            "bounds": [_reading_json(reading, self.digits) for reading in self.readings],
        }


def summarise_bounds(
    pattern: str = "*", *, derivations: bool = False, digits: int = 20, **values: Exact
) -> BoundsSummary:
    """Read the bounds that `pattern` matches at `values`, to `digits` certified digits.

    Values are named beta, horizon, states, actions, episodes, delta, gap, bonus_constant, visits, layer,
    probability, separation and accuracy. Any may be left out.
    """
    digits = whole_number(digits, "digits", at_most=_MAX_DIGITS)
    exact = {name: _checked(name, rational(value, name)) for name, value in values.items()}
    if abs(exact.get("beta", Fraction(0))) * exact.get("horizon", Fraction(1)) ** 2 > _MAX_EXPONENT:
        raise LimitError(
            f"|beta| H^2 is past the limit of {_MAX_EXPONENT:.0e}; pass a smaller beta or horizon"
        )
    readings = tuple(_read(bound, exact, digits, derivations) for bound in all_bounds(pattern))
    return BoundsSummary(exact, readings, digits)


def _checked(name: str, value: Fraction) -> Fraction:
    from rsverify.bounds.symbols import PARAMETERS

    if name not in PARAMETERS:
        raise InputError(f"no bound has a parameter {name!r}; the parameters are {', '.join(PARAMETERS)}")
    if name in _COUNTS:
        is_valid, wanted = (
            value.denominator == 1 and value >= _COUNTS[name],
            f"a whole number from {_COUNTS[name]}",
        )
    elif name == "beta":
        is_valid, wanted = value != 0, "any other number; the limit at 0 is shown with every bound"
    elif name == "delta":
        is_valid, wanted = 0 < value <= 1, "a number in (0, 1]"
    elif name == "probability":
        is_valid, wanted = 0 < value < 1, "a number in (0, 1)"
    else:
        is_valid, wanted = value > 0, "a positive number"
    if not is_valid:
        raise InputError(f"{name} is {exact_text(value)}; pass {wanted}")
    return value


def _has(formula: Expression, values: Mapping[str, Any]) -> bool:
    return formula is not None and set(parameters_of(formula)) <= values.keys()


def _value(formula: Expression, values: Mapping[str, Fraction], digits: int) -> Ball | None:
    try:
        return settled(lambda: value_of(formula, values), digits) if _has(formula, values) else None
    except UndefinedError:
        return None


def _holds(comparison: Expression, values: Mapping[str, Fraction]) -> bool | None:
    return decided(lambda: value_of(comparison, values)) if _has(comparison, values) else None


def _threshold(bound: Bound, rival: Bound | None, values: Mapping[str, Fraction]) -> Threshold | None:
    sizes = {**values, "episodes": 1}
    if (
        rival is None
        or rival.formula == bound.formula
        or not (_has(bound.formula, sizes) and _has(rival.formula, sizes))
    ):
        return None
    try:
        return stays_under(bound, rival, values)
    except UndecidedError:
        # Two different formulas may be equal at these values, and then neither is under the other.
        return None


def _read(bound: Bound, values: Mapping[str, Fraction], digits: int, with_derivation: bool) -> Reading:
    is_regret = bound.quantity in (REGRET, EXPECTED_REGRET)
    trivial = most_regret() if is_regret and bound.episodes_order is None else None
    rival = square_root_rival(bound.id)
    derivation = derive(bound.id) if with_derivation and bound.id in known_derivations() else None
    hypotheses = tuple((hypothesis, _holds(hypothesis, values)) for hypothesis in bound.hypotheses)
    value = _value(bound.formula, values, digits)
    notes = [*_notes(bound, hypotheses, values)]
    if value is None and _has(bound.formula, values):
        notes.append("The expression has no real value here.")
    if (
        trivial
        and value is not None
        and bound.formula != trivial.formula
        and _holds(bound.formula > trivial.formula, values)
    ):
        meaning = "says nothing" if bound.side == "upper" else "cannot hold"
        notes.append(f"The value exceeds KH, which no regret does, so at these sizes it {meaning}.")
    if derivation and not derivation.explicit.hides_constant:
        failed = [item for item in derivation.explicit.hypotheses if _holds(item, values) is False]
        notes.extend(f"The derivation needs {item}, which fails here." for item in failed)
    return Reading(
        bound=bound,
        value=value,
        limit_value=_value(bound.limit, values, digits),
        missing=tuple(name for name in bound.parameters if name not in values),
        hypotheses=hypotheses,
        under_trivial_from=_threshold(bound, trivial, values),
        rival=rival,
        under_rival_from=_threshold(bound, rival, values),
        derivation=derivation,
        explicit_value=_value(derivation.explicit.formula, values, digits) if derivation else None,
        notes=tuple(notes),
    )


def _notes(
    bound: Bound, hypotheses: tuple[tuple[Expression, bool | None], ...], values: Mapping[str, Fraction]
) -> Iterator[str]:
    if bound.hides_constant:
        yield "The source hides a constant factor. Values and thresholds take it as 1."
    for hypothesis, holds in hypotheses:
        if holds is False:
            yield f"The hypothesis {hypothesis} fails at these values, so the bound asserts nothing here."
    if bound.episodes_order is not None:
        order = _value(bound.episodes_order, values, 6)
        here = f", here {order.decimal(6)}" if order is not None else ""
        yield f"It is asserted only for K of the order of {bound.episodes_order}{here}."
    if {"beta", "gap"} <= set(bound.parameters) and bound.limit is not None:
        yield "The limit holds Delta_min fixed, although an MDP's minimal gap changes with beta."


def _formula_json(formula: Expression) -> dict[str, str]:
    from sympy import latex

    return {"expression": str(formula), "latex": latex(formula)}


def _reading_json(reading: Reading, digits: int) -> dict[str, Any]:
    def text(value: Ball | Threshold | None) -> str | None:
        return None if value is None else value.decimal(digits) if isinstance(value, Ball) else str(value)

    bound, derivation = reading.bound, reading.derivation
    limit = (
        None if bound.limit is None else {**_formula_json(bound.limit), "value": text(reading.limit_value)}
    )
    return {
        "id": bound.id,
        "quantity": bound.quantity,
        "side": bound.side,
        "setting": bound.setting,
        **_formula_json(bound.expression),
        "hides_constant": bound.hides_constant,
        "hypotheses": [{**_formula_json(item), "holds": holds} for item, holds in reading.hypotheses],
        "abbreviations": {
            str(short): _formula_json(meaning) for short, meaning in reading.abbreviations.items()
        },
        "value": text(reading.value),
        "missing": list(reading.missing),
        "limit": limit,
        "under_trivial_from": text(reading.under_trivial_from),
        "rival": reading.rival and reading.rival.id,
        "under_rival_from": text(reading.under_rival_from),
        "derivation": derivation
        and {
            "steps": [{"reason": step.reason, **_formula_json(step.formula)} for step in derivation.steps],
            "constant": _formula_json(derivation.constant),
            "explicit": {
                **_formula_json(derivation.explicit.expression),
                "setting": derivation.explicit.setting,
                "hypotheses": list(map(_formula_json, derivation.explicit.hypotheses)),
                "value": text(reading.explicit_value),
            },
        },
        "notes": list(reading.notes),
        "verdict_from": f"rsverify explain {bound.claim}",
    }
