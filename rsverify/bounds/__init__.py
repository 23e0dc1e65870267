"""The bounds of both sources as sympy expressions, with their derivations, values and thresholds.

This package says what a bound is worth at given sizes. Whether it holds is a matter for the claims.
"""

from rsverify.bounds.lookup import all_bounds, derive, find_bound
from rsverify.bounds.model import Bound, Derivation
from rsverify.bounds.summary import BoundsSummary, summarise_bounds

__all__ = ["Bound", "BoundsSummary", "Derivation", "all_bounds", "derive", "find_bound", "summarise_bounds"]
