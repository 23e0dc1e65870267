"""General provers for comparisons of real expressions, and a search for counterexamples to them."""

from rsverify.claims.provers.decision import Decision, decide
from rsverify.claims.provers.expansions import checked_limit, checked_series
from rsverify.claims.provers.statements import Comparison
from rsverify.claims.provers.timing import within

__all__ = ["Comparison", "Decision", "checked_limit", "checked_series", "decide", "within"]
