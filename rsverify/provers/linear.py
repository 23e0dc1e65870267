"""Linear arithmetic, with each monomial taken as an unknown: an exact simplex method finds the weights."""

from collections.abc import Sequence
from typing import Any

from flint import fmpq

from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import ONE
from rsverify.provers.theorems import Theorem, combine, weight


def contradiction(facts: Sequence[Fact]) -> Theorem | None:
    """A proof that the facts cannot all hold, by adding up multiples of them."""
    usable = [*_cancellable(facts), Fact(ONE, True)]
    monomials = dict.fromkeys(monomial for fact in usable for monomial, _ in fact.form.ordered)
    rows = [[fact.form.terms.get(monomial, fmpq(0)) for fact in usable] + [fmpq(0)] for monomial in monomials]
    weights = _solution([*rows, [fmpq(int(fact.strict)) for fact in usable] + [fmpq(1)]])
    if weights is None:
        return None
    unit = next(iter(weights.values()))
    return combine(*([weight(size / unit), usable[place]] for place, size in weights.items()))


def _cancellable(facts: Sequence[Fact]) -> list[Fact]:
    """Without the facts that hold a term which no other could cancel."""
    kept = list(dict.fromkeys(facts))
    while True:
        terms = {(monomial, c > 0) for fact in kept for monomial, c in fact.form.terms.items()}
        fewer = [f for f in kept if all(not m or (m, c < 0) in terms for m, c in f.form.terms.items())]
        if len(fewer) == len(kept):
            return kept
        kept = fewer


def _solution(rows: list[list[Any]]) -> dict[int, Any] | None:
    """Unknowns, none negative, for which each row's combination is its last entry. Bland's rule ends it."""
    size = len(rows[0]) - 1
    basis = [size + place for place in range(len(rows))]
    costs = [sum(column, fmpq(0)) for column in zip(*rows, strict=True)]
    while (entering := next((j for j in range(size) if costs[j] > 0), None)) is not None:
        _, _, place = min((r[-1] / r[entering], basis[i], i) for i, r in enumerate(rows) if r[entering] > 0)
        pivot = rows[place] = [entry / rows[place][entering] for entry in rows[place]]
        for row in (*rows, costs):
            if row is not pivot and (factor := row[entering]):
                row[:] = [a - factor * b if b else a for a, b in zip(row, pivot, strict=True)]
        basis[place] = entering
    return None if costs[-1] else dict(sorted((j, r[-1]) for j, r in zip(basis, rows, strict=True) if r[-1]))
