"""What an author needs to recompute a refutation: its MDP, every number, and what the repair changes.

A worksheet gives both sides as formulas, apart from the claim's code. It decides no verdict, and it is shown
only if its sides are those that the check certified.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from flint import arb

from rsverify.arithmetic import Ball, precision
from rsverify.claims.result import Case, Result, Verdict, describe, models_among
from rsverify.errors import InputError, RsverifyError
from rsverify.mdp import MDP
from rsverify.terms import compute, latex, variable
from rsverify.terms.parsing import parse_expression

_SYMBOLS = {
    "horizon": "H",
    "states": "S",
    "actions": "A",
    "episodes": "K",
    "bonus_constant": "c",
    "sign": "sigma",
}
_MEANINGS = {
    **{"H": "steps", "S": "states", "A": "actions", "K": "episodes", "c": "the constant in the bonus"},
    **{"beta": "the risk parameter", "delta": "the failure probability", "mdp": "shown in full"},
}
_BITS, _DIGITS, _LONGEST_EXACT = 1024, 12, 24


@dataclass(frozen=True)
class Change:
    """What a repair changes: in words, and as LaTeX for what is printed and what should stand there."""

    words: str
    printed: str
    corrected: str


@dataclass(frozen=True, kw_only=True)
class Worksheet:
    lines: str
    """Rows `name = formula  # meaning` that end with `left` and `right`; `name  # meaning` explains an input.
    The inputs horizon, states, actions, episodes, bonus_constant and sign go by H, S, A, K, c and sigma."""
    changes: tuple[Change, ...] = ()
    steps: tuple[str, ...] = ()
    """How the sides arise. A written argument tells that itself."""
    mdps: Callable[[Mapping[str, Ball]], Sequence[MDP]] | None = None
    """From the rows' values, the MDPs that the claim is about, if they are not among its inputs."""
    member: int = 10
    """The t at which a diverging family is worked out."""


@dataclass(frozen=True)
class Quantity:
    name: str
    formula: str
    """In the language of `prove`, over the names before it. An input or a plain number has none."""
    latex: str
    """The name, and the formula if there is one."""
    value: str
    meaning: str


class Transition(NamedTuple):
    steps: str
    """Counted from 1, as in the sources."""
    state: str
    actions: str
    reward: str
    next_states: str


@dataclass(frozen=True, kw_only=True)
class Refutation:
    quantities: tuple[Quantity, ...]
    """The inputs, what follows from them, and last `left` and `right`."""
    claimed: str
    """What the statement requires of `left` and `right`."""
    steps: tuple[str, ...]
    """The written argument if there is one, and otherwise how the sides arise."""
    mdps: tuple[MDP, ...]
    changes: tuple[Change, ...]


def refutation_of(result: Result) -> Refutation | None:
    """None unless the result is refuted. Without a worksheet it holds the inputs and the certified sides."""
    if result.verdict is not Verdict.REFUTED:
        return None
    inputs, case = dict(result.counterexample or {}), result.evidence.case
    sheet, mdps, quantities = result.about.worksheet, models_among(inputs), _as_found(inputs, case)
    steps = result.evidence.steps if result.evidence.method == "argument" else ()
    if sheet is not None:
        with precision(_BITS):
            worked, values = _work_out(sheet, inputs, is_family=result.evidence.method == "divergence")
            if case is None or (_agrees(values["left"], case.left) and _agrees(values["right"], case.right)):
                quantities, steps = worked, steps or sheet.steps
                mdps += sheet.mdps(values) if sheet.mdps else []
            else:
                steps = (*steps, "The claim's worksheet is left out, since it does not give these sides.")
    operator = case.operator if case else "<= C *"
    return Refutation(
        quantities=tuple(quantities),
        claimed=f"left {operator} right" + " for one constant C" * ("C" in operator),
        steps=steps,
        mdps=tuple(mdps),
        changes=sheet.changes if sheet else (),
    )


def _work_out(
    sheet: Worksheet, inputs: Mapping[str, Any], *, is_family: bool
) -> tuple[list[Quantity], dict[str, Ball]]:
    """The rows to show, and the value of each that is a number. A family's inputs are formulas in t."""
    rows = [_row(line) for line in sheet.lines.splitlines() if line.strip()]
    meanings = _MEANINGS | {name: meaning for name, formula, meaning in rows if not formula}
    quantities, values = list[Quantity](), dict[str, Ball]()

    def define(name: str, formula: str, meaning: str) -> None:
        try:
            term = parse_expression(formula)
            if unknown := sorted(term.variables - values.keys()):
                raise InputError(f"it uses {unknown[0]}, which has no value yet")
            values[name] = Ball(compute(term, values))
        except RsverifyError as error:
            raise InputError(f"in the worksheet's row {name}: {error}") from None
        figure, typeset = _figure(values[name]), latex(variable(name))
        if formula == figure:
            quantities.append(Quantity(name, "", typeset, figure, meaning))
        else:
            quantities.append(Quantity(name, formula, f"{typeset} = {latex(term)}", figure, meaning))

    if is_family:
        define("t", str(sheet.member), "the member of the family; the ratio of the sides grows with it")
    for given, value in inputs.items():
        name = given if _SYMBOLS.get(given) in inputs else _SYMBOLS.get(given, given)
        meaning = meanings.get(name, "")
        if is_family and isinstance(value, str):
            define(name, value, meaning)
            continue
        if isinstance(value, int | Fraction | Ball):
            values[name] = Ball(value)
        quantities.append(Quantity(name, "", latex(variable(name)), describe(value), meaning))
    for row in rows:
        if row[1]:
            define(*row)
    if [each.name for each in quantities[-2:]] != ["left", "right"]:
        raise InputError("a worksheet must end with the rows left and right")
    return quantities, values


def mdp_table(mdp: MDP) -> list[Transition]:
    """Every transition. Actions that act alike share a row, as do neighbouring steps."""
    spans: list[tuple[int, int, list[tuple[str, str, str, str]]]] = []
    for step in range(mdp.horizon):
        rows = [
            (mdp.states[state], names, *_outcomes(mdp, outcomes))
            for state in range(len(mdp.states))
            for outcomes, names in choices(mdp, step, state).items()
        ]
        first = spans.pop()[0] if spans and spans[-1][2] == rows else step + 1
        spans.append((first, step + 1, rows))
    return [
        Transition(f"{first}" if first == last else f"{first} to {last}", *row)
        for first, last, rows in spans
        for row in rows
    ]


def choices(mdp: MDP, step: int, state: int) -> dict[tuple, str]:
    """From each distinct list of outcomes to the actions that have it."""
    alike: dict[tuple, list[int]] = {}
    for action in mdp.available(step, state):
        alike.setdefault(mdp.outcomes(step, state, action), []).append(action)
    return {outcomes: _listed(mdp.actions, actions) for outcomes, actions in alike.items()}


def _listed(names: tuple[str, ...], indices: list[int]) -> str:
    if len(indices) > 3 and indices[-1] - indices[0] == len(indices) - 1:
        return f"{names[indices[0]]} to {names[indices[-1]]}"
    return ", ".join(names[index] for index in indices)


def _outcomes(mdp: MDP, outcomes: tuple) -> tuple[str, str]:
    """Where the reward depends on the outcome, the rewards are in the order of the next states."""
    rewards = [describe(reward) for _, _, reward in outcomes]
    targets = (
        mdp.states[to] + f" with probability {describe(chance)}" * (chance != 1) for chance, to, _ in outcomes
    )
    return "; ".join(rewards if len(set(rewards)) > 1 else rewards[:1]), "; ".join(targets)


def _row(line: str) -> tuple[str, str, str]:
    equation, _, meaning = line.partition("#")
    name, _, formula = equation.partition("=")
    return name.strip(), formula.strip(), meaning.strip()


def _as_found(inputs: Mapping[str, Any], case: Case | None) -> list[Quantity]:
    rows = [(name, describe(value), "") for name, value in inputs.items()]
    rows += [("left", case.left, case.label), ("right", case.right, "")] if case else []
    return [Quantity(name, "", latex(variable(name)), value, meaning) for name, value, meaning in rows]


def _figure(value: Ball) -> str:
    exact = "" if value.exact is None else describe(value.exact)
    return exact if 0 < len(exact) <= _LONGEST_EXACT else value.decimal(_DIGITS)


def _agrees(value: Ball, shown: str) -> bool:
    try:
        return value.arb.overlaps(arb(shown) * arb(1, 10.0**-_DIGITS))
    except ValueError:
        return False
