"""State a claim, and get a verdict with the evidence for it."""

from rsverify.claims.arguments import Argument, Observation
from rsverify.claims.chains import chain
from rsverify.claims.checking import check, check_all
from rsverify.claims.collection import load_claims
from rsverify.claims.context import afford, assume, by_effort, measured
from rsverify.claims.definition import Claim, claim
from rsverify.claims.distributions import Distribution, distributions
from rsverify.claims.domains import integers, one_of, reals, samples
from rsverify.claims.prove import prove
from rsverify.claims.refutations import Change, Worksheet
from rsverify.claims.relations import (
    Relation,
    all_of,
    at_least,
    at_most,
    between,
    equal,
    greater_than,
    less_than,
    order_at_least,
    order_at_most,
    tends_to,
    vacuous,
    with_probability,
)
from rsverify.claims.result import About, Evidence, Fault, Result, Verdict
from rsverify.claims.sequences import sequences
from rsverify.claims.stages import Stage, stages
from rsverify.claims.sums import for_each, product_over, strengthen, sum_over

__all__ = [
    "About",
    "Argument",
    "Change",
    "Claim",
    "Distribution",
    "Evidence",
    "Fault",
    "Observation",
    "Relation",
    "Result",
    "Stage",
    "Verdict",
    "Worksheet",
    "afford",
    "all_of",
    "assume",
    "at_least",
    "at_most",
    "between",
    "by_effort",
    "chain",
    "check",
    "check_all",
    "claim",
    "distributions",
    "equal",
    "for_each",
    "greater_than",
    "integers",
    "less_than",
    "load_claims",
    "measured",
    "one_of",
    "order_at_least",
    "order_at_most",
    "product_over",
    "prove",
    "reals",
    "samples",
    "sequences",
    "stages",
    "strengthen",
    "sum_over",
    "tends_to",
    "vacuous",
    "with_probability",
]
