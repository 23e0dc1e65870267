"""Changes of variable that leave the scalar search fewer unknowns in a lemma about one outcome."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import Atom, Form, fresh, term, variable
from rsverify.provers.factoring import factors
from rsverify.provers.goals import Prover, attempt, outermost
from rsverify.provers.regions import Region, by_name, region
from rsverify.provers.theorems import Theorem, combine, instance, split

_EXPONENT = variable("[exponent]")
_LIMITS = (0, Fraction(1, 2), 1, 2, 3)


def measured(
    prover: Prover, lemma: Fact, where: Region, centres: Iterable[tuple[Atom, Form]], depth: int
) -> Theorem | None:
    """A lemma about a tangent is shorter in the distance from the point of contact."""
    facts, back = list(where.facts), dict[Atom, Form]()
    for x, centre in dict.fromkeys(centres):
        gap = fresh({*where.variables, *lemma.variables, *centre.variables, *back}, "[gap]")
        moved = {x: centre + gap.form}
        if x in outermost(lemma.form) and _size(shorter := attempt(lemma.replaced, moved) or lemma) < _size(
            lemma
        ):
            lemma, facts = shorter, [fact.replaced(moved) for fact in facts]
            back[gap] = x.form - centre
    common = _positive_factor(lemma.form)
    rest = Fact(lemma.form / common, lemma.strict)
    where = region(_projected(facts, rest.form), where.integers)
    proof = _in_exponent(prover, rest, where, depth) or prover.theorem(rest, where, depth)
    if proof and rest != lemma:
        proof = split(rest, combine([lemma.negated()], [Fact(common, True), rest]), proof)
    return proof and attempt(instance, proof, back)


def _positive_factor(form: Form) -> Form:
    """The exponentials that every term has."""
    first, *others = list(form.terms) or [()]
    return term(tuple(f for f in first if f[0].is_positive and all(f in other for other in others)))


def _size(fact: Fact) -> int:
    return max((len(piece.key) for piece, _ in factors(fact.form)[1]), default=0)


def _projected(facts: Sequence[Fact], form: Form) -> Sequence[Fact]:
    """What the facts say once the sums that the form lacks are eliminated, as far as they are linear."""
    unwanted = {x for fact in facts for x in outermost(fact.form) if x.kind == "sum"} - set(outermost(form))
    for part in by_name(unwanted):
        sides = [(fact, fact.form.terms.get(((part, 1),), 0)) for fact in facts]
        sums = (
            Fact(f.form * -d + g.form * c, f.strict or g.strict)
            for f, c in sides
            for g, d in sides
            if c > 0 > d
        )
        facts = [fact for fact in (*facts, *sums) if part not in outermost(fact.form)]
    return facts


def _in_exponent(prover: Prover, lemma: Fact, where: Region, depth: int) -> Theorem | None:
    """A lemma about exp(t x) often depends on t x alone."""
    exponent = next(
        (a.argument for a in lemma.form.atoms if a.kind == "exp" and len(a.argument.atoms) > 1), None
    )
    if exponent is None:
        return None
    x = exponent.atoms[-1]
    single = attempt(lemma.replaced, {x: _EXPONENT.form * x.form / exponent})
    if single is None or single.variables != {_EXPONENT} or outermost(single.form):
        return None
    limits: dict[Fact, Theorem] = {}
    for side in (1, -1):
        for limit in (Fact(c - _EXPONENT.form * side) for c in _LIMITS):
            if proof := prover.theorem(limit.replaced({_EXPONENT: exponent}), where, min(depth, 1)):
                limits[limit] = proof
                break
    if (theorem := prover.theorem(single, region(limits), depth + 1)) is None:
        return None
    theorem = instance(theorem, {_EXPONENT: exponent})
    for limit, proof in limits.items():
        theorem = split(limit.replaced({_EXPONENT: exponent}), theorem, proof)
    return theorem
