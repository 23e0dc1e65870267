"""One-line pytest helpers for users' claims and implementations."""

from rsverify.testing.claims import claim_tests

__all__ = ["claim_tests"]
