"""The conformance checks as pytest parametrisations: one test for each scenario or case."""

from collections.abc import Callable, Sequence
from typing import Any, Unpack

import pytest

from rsverify.agents import Variant
from rsverify.conformance import Conformance, agent_checks, solver_checks
from rsverify.conformance.agents import AgentOptions
from rsverify.conformance.solvers import SolverOptions


def parametrize_agent_checks(variant: str | Variant, **options: Unpack[AgentOptions]) -> pytest.MarkDecorator:
    """Give a test the argument `check`, to call with a factory. The options are those of `agent_checks`."""
    return _parametrize(agent_checks(variant, **options))


def parametrize_solver_checks(**options: Unpack[SolverOptions]) -> pytest.MarkDecorator:
    """Give a test the argument `check`, to call with a solver. The options are those of `solver_checks`."""
    return _parametrize(solver_checks(**options))


def _parametrize(checks: Sequence[Callable[[Any], Conformance]]) -> pytest.MarkDecorator:
    return pytest.mark.parametrize(
        "check", [pytest.param(_demanding(check), id=str(check)) for check in checks]
    )


def _demanding(check: Callable[[Any], Conformance]) -> Callable[[Any], None]:
    def demand(code: Any) -> None:
        result = check(code)
        if result.verdict == "deviates":
            pytest.fail(str(result), pytrace=False)
        if result.verdict == "inconclusive":
            pytest.skip(str(result))

    return demand
