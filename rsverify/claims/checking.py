"""Check claims in workers, within a time limit, one at a time or on every core."""

import importlib
import numbers
import random
import sys
import warnings
from collections.abc import Callable, Iterable, Mapping
from contextlib import closing
from dataclasses import replace
from functools import partial
from typing import Any

from rsverify import workers
from rsverify.arithmetic import precision
from rsverify.arithmetic.exact import whole_number
from rsverify.claims.context import EFFORTS
from rsverify.claims.definition import Claim
from rsverify.claims.domains import Listed
from rsverify.claims.result import Result, describe
from rsverify.claims.verdicts import reach_verdict, unfinished
from rsverify.errors import InputError, Notice, UndecidedError

SECONDS = {"quick": 60.0, "standard": 180.0, "deep": 1800.0}
_CLAIMS_PER_WORKER = 4
_PRELOADED = ("hypothesis", "rsverify.claims.verdicts")
"""Imported before a worker is forked, or each worker would import them again."""


def check(claim: Claim, *, effort: str = "standard", seed: int = 0, seconds: float | None = None) -> Result:
    """Prove, test or refute `claim`. It is undecided after `seconds`, by default set by the effort.

    The claim runs in another process, so what it does to your variables is not seen here.
    """
    return check_all([claim], effort=effort, seed=seed, seconds=seconds)[0]


def check_all(
    claims: Iterable[Claim],
    *,
    effort: str = "standard",
    seed: int = 0,
    progress: Callable[[int, int], None] | None = None,
    seconds: float | None = None,
    keep_going: bool = False,
) -> list[Result]:
    """`check` each claim, in order. They are spread over the cores, with the same results.

    A claim that hangs or crashes is undecided. One that raises an error raises InputError here, or with
    `keep_going` is undecided too, with "error" as its evidence's method.
    """
    claims = list(claims)
    for claim in claims:
        if not isinstance(claim, Claim):
            raise InputError(f"{claim!r} is not a claim; decorate the function with @claim(...)")
    if effort not in EFFORTS:
        raise InputError(f"effort is {effort!r}; choose from {', '.join(EFFORTS)}")
    seed = whole_number(seed, "the seed", at_least=0)
    seconds = SECONDS[effort] if seconds is None else seconds
    if not (isinstance(seconds, numbers.Real) and seconds > 0):
        raise InputError(f"the time limit is {seconds!r}; pass a positive number of seconds")
    for module in _PRELOADED:
        importlib.import_module(module)
    outcomes = workers.completed(
        [partial(_in_worker, claim, effort, seed) for claim in claims],
        seconds=(limit := float(min(seconds, sys.float_info.max))),
        workers=max(1, min(workers.cores(), len(claims) // _CLAIMS_PER_WORKER)),
        shared=[item for claim in claims for item in _held(claim)],
    )
    results: dict[int, Result] = {}
    with closing(outcomes):
        for index, result, error in outcomes:
            results[index] = result if error is None else _failed(claims[index], error, limit, keep_going)
            if progress:
                progress(len(results), len(claims))
    return [results[index] for index in range(len(claims))]


def _failed(claim: Claim, error: Exception, seconds: float, keep_going: bool) -> Result:
    if isinstance(error, workers.TimeLimitError):
        return unfinished(claim, f"The time limit of {seconds:g} s was reached.")
    if isinstance(error, UndecidedError):
        return unfinished(claim, f"The check of {claim.id} did not finish: {error}.")
    if not keep_going:
        raise error
    if isinstance(error, InputError):
        return unfinished(claim, str(error), method="error")
    return unfinished(claim, f"The check of {claim.id} failed with {type(error).__name__}: {error}")


def _in_worker(claim: Claim, effort: str, seed: int) -> Result:
    random.seed(seed)
    # Nothing may depend on the precision that an earlier claim, or another thread, had set.
    with warnings.catch_warnings(), precision(53):
        # A claim runs faulty agents on purpose.
        warnings.simplefilter("ignore", Notice)
        try:
            result = reach_verdict(claim, effort=effort, seed=seed)
        except Exception:
            raise
        except BaseException as error:
            raise InputError(f"the claim {claim.id} raised {type(error).__name__}: {error}") from error
    case, witness = result.evidence.case, result.counterexample
    return replace(
        result,
        evidence=replace(result.evidence, case=case and replace(case, inputs=_portable(claim, case.inputs))),
        counterexample=witness and _portable(claim, witness),
    )


def _held(claim: Claim) -> list[object]:
    """The objects of the caller's that a result may hold."""
    listed = (domain.values for domain in claim.domains.values() if isinstance(domain, Listed))
    stored = claim.about.counterexample or {}
    return [
        claim.about,
        claim.about.worksheet,
        *stored.values(),
        *(value for values in listed for value in values),
    ]


def _portable(claim: Claim, inputs: Mapping[str, Any]) -> dict[str, Any]:
    """The inputs, with a drawn value that cannot leave the worker given as text."""
    portable = dict(inputs)
    for name, value in inputs.items():
        try:
            workers.pickled(value, _held(claim))
        except Exception:
            portable[name] = describe(value)
    return portable
