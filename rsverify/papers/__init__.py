"""The ledger: every checkable statement of the two sources, as a claim. A paper is a folder."""

from rsverify.papers.errata import Erratum
from rsverify.papers.folder import load_paper
from rsverify.papers.index import explain, ledger, recorded_verdicts

__all__ = ["Erratum", "explain", "ledger", "load_paper", "recorded_verdicts"]
