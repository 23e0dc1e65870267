"""Put a form over one denominator and factor it, taking its atoms as independent unknowns."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from typing import Any

from flint import fmpq, fmpq_mpoly_ctx

from rsverify.kernel.forms import (
    Atom,
    Exponent,
    Form,
    Monomial,
    as_exponent,
    merged,
    product,
    term,
    total,
)

_MAX_DEGREE = 48
_MAX_TERMS = 600


@cache
def factors(form: Form) -> tuple[Any, tuple[tuple[Form, int], ...]]:
    """A rational, and factors with whole exponents. Each factor is defined wherever the form is."""
    if form.rational is not None:
        return form.rational, ()
    if content := _content(form):
        inverse = tuple((part, -n) for part, n in content)
        rest = total(term(merged(monomial, inverse), c) for monomial, c in form.terms.items())
        pieces = [(rest, 1)] if rest.rational != 1 else []
        pieces += [(term(((part, _unit(n)),)), n.numerator) for part, n in content]
        if pieces != [(form, 1)] and not _is_root(form):
            return _combined(pieces)
    lead = form.ordered[0][1]
    split = _polynomial_factors(form)
    return _combined(split) if split else (lead, ((form * (1 / lead), 1),))


def cancelled(form: Form) -> Form:
    """The same function in lowest terms."""
    if not any(part.kind == "base" for part in form.atoms):
        return form
    scale, pieces = factors(form)
    return product(piece**n for piece, n in pieces) * scale


def _is_root(form: Form) -> bool:
    ((monomial, c), *others) = form.terms.items()
    return not others and c == 1 and len(monomial) == 1 and monomial[0][1].numerator == 1


def _unit(n: Exponent) -> Exponent:
    return 1 if n.denominator == 1 else Fraction(1, n.denominator)


def _content(form: Form) -> Monomial:
    """The least power of each atom over all terms, where that is not zero."""
    powers = [dict(monomial) for monomial in form.terms]
    least = ((part, min(found.get(part, 0) for found in powers)) for part in form.atoms)
    return tuple((part, n) for part, n in least if n)


def _combined(pieces: list[tuple[Form, int]]) -> tuple[Any, tuple[tuple[Form, int], ...]]:
    scale, found = 1, Counter[Form]()
    for piece, n in pieces:
        inner_scale, inner = factors(piece)
        scale *= inner_scale**n
        for factor, k in inner:
            found[factor] += k * n
    return scale, tuple((factor, n) for factor, n in found.items() if n)


def _polynomial_factors(form: Form) -> list[tuple[Form, int]] | None:
    """None if the polynomial is irreducible or too large to try."""
    if not 1 < len(form.terms) <= _MAX_TERMS:
        return None
    powers = [dict(monomial) for monomial in form.terms]
    roots: dict[Atom, int] = {
        part: math.lcm(*(found.get(part, 0).denominator for found in powers)) for part in form.atoms
    }
    rows = [tuple(int(found.get(part, 0) * root) for part, root in roots.items()) for found in powers]
    if max(map(max, rows)) > _MAX_DEGREE:
        return None
    ring = fmpq_mpoly_ctx.get(("x", len(roots)))
    scale, pieces = ring.from_dict(dict(zip(rows, form.terms.values(), strict=True))).factor()
    if len(pieces) == 1 and pieces[0][1] == 1:
        return None

    def restored(row: Any, c: Any) -> Form:
        pairs = zip(roots.items(), row, strict=True)
        return term(tuple((part, as_exponent(fmpq(k, root))) for (part, root), k in pairs if k), c)

    restored_pieces = [(total(restored(*item) for item in piece.terms()), int(n)) for piece, n in pieces]
    return [(term((), scale), 1), *restored_pieces]


def parts(form: Form) -> list[Form]:
    """The terms of a form, each as a form."""
    return [Form({monomial: c}) for monomial, c in form.ordered]
