"""The statement of a claim on a finite domain: each comparison between the numbers that it computes."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from rsverify.arithmetic import Ball
from rsverify.arithmetic.working_precision import decided
from rsverify.claims.context import Evaluation, OutsideHypothesesError, evaluating
from rsverify.claims.definition import Claim, listed_inputs
from rsverify.claims.relations import Compared, leaves
from rsverify.claims.symbols import UntraceableError
from rsverify.claims.tracing import BITS, OPERATORS, ends
from rsverify.terms import Term
from rsverify.terms.building import conjunction


def enumerated(claim: Claim) -> Term:
    """A side that is not rational is replaced by the less favourable end of its enclosure."""
    cases = (
        decided(partial(_comparisons, claim, inputs), least_bits=BITS, most_bits=4096)
        for inputs in listed_inputs(claim)
    )
    return conjunction(comparison for case in cases for comparison in case)


def _comparisons(claim: Claim, inputs: Mapping[str, Any]) -> list[Term]:
    try:
        with evaluating(Evaluation()):
            relations = leaves(claim(**inputs))
    except OutsideHypothesesError:
        return []
    found = []
    for relation in relations:
        if not isinstance(relation, Compared):
            raise UntraceableError("a part of it is no comparison")
        left, right = Ball(relation.left), Ball(relation.right)
        # This raises UndecidedError until the precision parts the sides.
        (right - left).sign()
        found.append(Term(OPERATORS[relation.operator], ends(left)[1], ends(right)[0]))
    return found
