"""One-line pytest helpers for users' claims and implementations."""

from rsverify.testing.claims import claim_tests
from rsverify.testing.conformance import parametrize_agent_checks, parametrize_solver_checks

__all__ = ["claim_tests", "parametrize_agent_checks", "parametrize_solver_checks"]
