"""Evaluate a user's bonus or rate inside the kernel, for LANES entries at once.

A formula becomes a list of operations on an accumulator, each naming a register as its other operand. What
does not depend on the visits or the variance is computed beforehand in mpmath, so that exp(beta H) - 1 loses
nothing when beta is tiny. Each step has its own registers, which hold those constants.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from rsverify.agents.formulas import Formula
from rsverify.agents.variants import Tuned
from rsverify.simulation.lanes import (
    add,
    any_less,
    divide,
    inlined,
    load,
    multiply,
    multiply_add,
    root,
    spread,
    store,
    subtract,
    where_less,
)
from rsverify.simulation.layout import LANES, aligned
from rsverify.terms import Term

LOAD, STORE, ADD, MUL, DIV, DIV_INTO, MIN, MAX, NEG, SQRT, ABS = range(11)
# These are applied lane by lane.
POW, EXP, EXPM1, LOG, LOG1P, COSH, SINH, TANH, SIGN, FLOOR, CEIL = range(11, 22)
_UNARY = {
    **{"neg": NEG, "sqrt": SQRT, "abs": ABS, "exp": EXP, "expm1": EXPM1, "log": LOG, "log1p": LOG1P},
    **{"cosh": COSH, "sinh": SINH, "tanh": TANH, "sign": SIGN, "floor": FLOOR, "ceil": CEIL},
}
# The operation when the accumulator is the left operand, and when it is the right one.
_BINARY = {
    **{"add": (ADD, ADD), "mul": (MUL, MUL), "min": (MIN, MIN), "max": (MAX, MAX)},
    **{"div": (DIV, DIV_INTO), "pow": (POW, None)},
}
# Where the fixed registers begin.
_VISITS, _VARIANCE, _SCRATCH = 0, LANES, 2 * LANES
_VARYING = {"n": _VISITS, "variance": _VARIANCE}


class Program(NamedTuple):
    code: np.ndarray
    """Operations and the places of their registers, alternately. Empty where the printed rule is used."""
    registers: np.ndarray
    stride: int
    """The floats in one step's registers."""
    most: float
    """The greatest value allowed."""
    refused: np.ndarray
    """1 + the step, the visits and the value, at the first value that was not allowed."""


def translated(tuned: Tuned, part: str) -> Program:
    """The agent's formula for `part`, the bonus or the rate."""
    formula, writer = tuned.variant.formulas().get(part), _Writer()
    if formula is not None:
        writer.accumulate(formula.term)
    registers = np.zeros((tuned.horizon if formula else 0, writer.size))
    for place, constant in writer.constants.items():
        for step in range(tuned.horizon if "steps_left" in constant.variables else 1):
            value = constant.at(tuned.at_step(step))
            if value is None or not math.isfinite(value):
                raise tuned.refusal(part, step, 1, None)
            registers[step if "steps_left" in constant.variables else ..., place : place + LANES] = value
    most = 1.0 if part == "rate" else math.inf
    return Program(np.array(writer.code, np.int64), aligned(registers), writer.size, most, np.zeros(3))


def raise_refusal(program: Program, tuned: Tuned, part: str) -> None:
    step, visits, value = program.refused.tolist()
    if step:
        raise tuned.refusal(part, int(step) - 1, visits, value if math.isfinite(value) else None)


class _Writer:
    def __init__(self) -> None:
        self.code: list[int] = []
        self.constants: dict[int, Formula] = {}
        self.size = _SCRATCH + LANES

    def accumulate(self, term: Term) -> None:
        """Write the operations that leave `term` in the accumulator."""
        if _is_at_hand(term):
            self.code += LOAD, self._register(term)
        elif term.op in _UNARY:
            self.accumulate(term.args[0])
            self.code += _UNARY[term.op], _SCRATCH
        else:
            self._fold(term.op, list(term.args))

    def _fold(self, op: str, operands: list[Term]) -> None:
        forwards, backwards = _BINARY[op]
        if forwards == backwards:
            # Order is free, so the constants become one, and what must be worked out goes first.
            constants = [operand for operand in operands if not operand.variables & set(_VARYING)]
            operands = sorted((operand for operand in operands if operand not in constants), key=_is_at_hand)
            operands += [Term(op, *constants)] if len(constants) > 1 else constants
        elif backwards is not None and _is_at_hand(operands[0]):
            operands, forwards = operands[::-1], backwards
        places = [self._register(other) for other in operands[1:]]
        self.accumulate(operands[0])
        for place in places:
            self.code += forwards, place

    def _register(self, term: Term) -> int:
        if term.op == "var" and term.args[0] in _VARYING:
            return _VARYING[term.args[0]]
        place, self.size = self.size, self.size + LANES
        if _is_at_hand(term):
            self.constants[place] = Formula(term)
        else:
            self.accumulate(term)
            self.code += STORE, place
        return place


def _is_at_hand(term: Term) -> bool:
    return term.op == "var" or not term.variables & set(_VARYING)


@inlined
def _slow(op: int, x: float, y: float) -> float:
    if op == POW:
        return x**y
    if op <= LOG1P:
        return (
            np.exp(x)
            if op == EXP
            else np.expm1(x)
            if op == EXPM1
            else np.log(x)
            if op == LOG
            else np.log1p(x)
        )
    if op <= TANH:
        return np.cosh(x) if op == COSH else np.sinh(x) if op == SINH else np.tanh(x)
    return np.sign(x) if op == SIGN else np.floor(x) if op == FLOOR else np.ceil(x)


@inlined
def evaluate(program: Program, step: int, visits: Any, variance: Any, are_alike: bool) -> Any:
    """The formula in each lane. If the lanes `are_alike`, slow functions are called only for the first."""
    code, registers, base = program.code, program.registers, step * program.stride
    store(registers, base + _VISITS, visits)
    store(registers, base + _VARIANCE, variance)
    # Zero times an infinity is NaN, so `spoilt` remembers a division by 0 that min() would hide.
    value = spoilt = zero = spread(0.0)
    for at in range(0, len(code), 2):
        op, place = code[np.uint64(at)], base + code[np.uint64(at + 1)]
        other = load(registers, place)
        if op == LOAD:
            value = other
        elif op == STORE:
            store(registers, place, value)
        elif op == ADD:
            value = add(value, other)
        elif op == MUL:
            value = multiply(value, other)
        elif op == NEG:
            value = subtract(zero, value)
        elif op == DIV:
            value = divide(value, other)
        elif op == DIV_INTO:
            value = divide(other, value)
        elif op == SQRT:
            value = root(value)
        elif op == ABS:
            value = where_less(value, zero, subtract(zero, value), value)
        elif op == MIN:
            value = where_less(other, value, other, value)
        elif op == MAX:
            value = where_less(value, other, other, value)
        else:
            scratch = base + _SCRATCH
            store(registers, scratch, value)
            for lane in range(1 if are_alike else LANES):
                registers[scratch + lane] = _slow(op, registers[scratch + lane], registers[place + lane])
            value = spread(registers[scratch]) if are_alike else load(registers, scratch)
        spoilt = multiply_add(value, zero, spoilt)
    checked = add(value, spoilt)
    checked = where_less(checked, spread(np.inf), checked, spread(-np.inf))
    if (any_less(checked, zero) or any_less(spread(program.most), checked)) and not program.refused[0]:
        store(registers, base + _SCRATCH, checked)
        for lane in range(LANES):
            found = registers[base + _SCRATCH + lane]
            if not 0 <= found <= program.most:
                program.refused[0] = step + 1
                program.refused[1], program.refused[2] = registers[base + _VISITS + lane], found
    return value
