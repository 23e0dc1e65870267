"""Check runs that a program in any language wrote down."""

import os
from collections import deque
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from rsverify.agents import Variant
from rsverify.arithmetic import Exact
from rsverify.conformance.checker import COUNTS, Move, check_moves
from rsverify.conformance.diagnosis import Run
from rsverify.conformance.results import Check, Conformance, Progress
from rsverify.conformance.rule import TIE_TOLERANCE, LogFactor, Precision, Rule, declared_rule
from rsverify.conformance.trace_format import Header, read_trace
from rsverify.conformance.verdict import conclude
from rsverify.errors import InputError

# Beyond this, exp(beta H) and a bonus of that size leave the range of floats.
_MAX_EXPONENT = 400
_PROGRESS_STEPS = 10_000


def conform_trace(
    *paths: str | os.PathLike[str],
    variant: str | Variant | None = None,
    precision: Precision | None = None,
    log_factor: LogFactor | None = None,
    opposite_beta: bool = False,
    tie_tolerance: Exact = TIE_TOLERANCE,
    progress: Progress = None,
) -> Conformance:
    """Check trace files, or folders of *.jsonl files, as streams.

    `variant` and `precision` override the headers. The other keywords are those of `agent_checks`.
    """
    declare = partial(
        declared_rule, log_factor=log_factor, opposite_beta=opposite_beta, tie_tolerance=tie_tolerance
    )
    checked: list[tuple[Path, Header, Rule, Check]] = []
    for path in _files(paths):
        header, moves = read_trace(path)
        name = variant or header.agent
        if name is None:
            raise InputError(f'{path}, line 1: the header names no "agent"; add one, or pass --as NAME')
        rule = declare(name, precision=precision or header.precision or "float64")
        if checked and (rule.variant, rule.precision) != (checked[0][2].variant, checked[0][2].precision):
            raise InputError(
                f"{path} and {checked[0][0]} differ in agent or precision; check them separately"
            )
        checked.append((path, header, rule, _check(path, header, rule, moves, progress)))
    checked.sort(key=lambda entry: _size(entry[1]))
    runs: list[Run] = [(header.spec, partial(_read_again, path)) for path, header, _, _ in checked]
    # A pipe can be read only once.
    can_reread = all(path.is_file() and _is_in_range(header, rule) for path, header, rule, _ in checked)
    checks = tuple(check for *_, check in checked)
    return conclude(
        checked[0][2], checks, [spec for spec, _ in runs], runs if can_reread else [], is_trace=True
    )


def _files(paths: tuple[str | os.PathLike[str], ...]) -> list[Path]:
    if not paths:
        raise InputError("no trace was given; pass a file, or a folder of *.jsonl files")
    files = []
    for path in map(Path, paths):
        found = sorted(path.glob("*.jsonl")) if path.is_dir() else [path] * path.exists()
        if not found:
            raise InputError(f"there is no trace at {path}; pass a file, or a folder of *.jsonl files")
        files += found
    return files


def _check(path: Path, header: Header, rule: Rule, moves: Iterator[Move], progress: Progress) -> Check:
    if progress:
        moves = _reporting(moves, header.spec.episodes * header.spec.horizon, progress)
    if _is_in_range(header, rule):
        check = check_moves(str(path), rule, header.spec, moves)
    else:
        summary = f"|beta| H is past the limit of {_max_exponent(rule)}; record a run at a moderate beta"
        check = Check(
            name=str(path), verdict="inconclusive", summary=summary, counts=dict.fromkeys(COUNTS, 0)
        )
    # A damaged file gets no verdict, even if the damage comes after a deviation.
    deque(moves, maxlen=0)
    return check


def _reporting(moves: Iterator[Move], total: int, progress: Progress) -> Iterator[Move]:
    for done, move in enumerate(moves):
        if progress and done % _PROGRESS_STEPS == 0:
            progress(done, total)
        yield move


def _is_in_range(header: Header, rule: Rule) -> bool:
    return abs(float(header.spec.beta)) * header.spec.horizon <= _max_exponent(rule)


def _max_exponent(rule: Rule) -> int:
    # A variance squares the values.
    return _MAX_EXPONENT // 2 if rule.variant.uses_variance else _MAX_EXPONENT


def _size(header: Header) -> tuple[int, int]:
    spec = header.spec
    return spec.horizon * spec.states * spec.actions, spec.episodes


def _read_again(path: Path) -> Iterator[Move]:
    return read_trace(path)[1]
