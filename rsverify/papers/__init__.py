"""The ledger: every checkable statement of the two sources, as a claim."""

from rsverify.papers.index import explain, ledger, recorded_verdicts

__all__ = ["explain", "ledger", "recorded_verdicts"]
