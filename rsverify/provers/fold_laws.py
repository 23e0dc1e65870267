"""Laws of sums and products. Each is proved once, by induction for arbitrary terms, and then instantiated."""

from collections.abc import Callable, Sequence
from functools import cache, partial

from rsverify.kernel.facts import Fact, Literal, always, in_range, whole
from rsverify.kernel.forms import ONE, Form, Function, atom, exp, folded, log, power, variable
from rsverify.provers.ranges import Equation, Range
from rsverify.provers.theorems import NotShownError, Theorem, instance, split

# No statement can use these names.
_INDEX, _LOW, _HIGH, _X = (variable(f"{name}'") for name in "iabx")
_RANGE = Range(_INDEX, _LOW.form, _HIGH.form)
_F, _G = (atom("call", _INDEX.form, name=f"{name}'").form for name in "fg")


def count(span: Range, above: bool) -> Theorem:
    """A sum of ones is the number of its terms."""
    return _applied(_equal(_RANGE.sum(ONE), _RANGE.length, above), span)


def counted(span: Range, fact: Fact, proof: Callable[[], Theorem]) -> tuple[Fact, Callable[[], Theorem]]:
    """The fact with the number of terms for the sum of ones, and its proof."""
    (ones,) = span.sum(ONE).atoms
    if ones not in fact.form.all_atoms:
        return fact, proof
    equation = Equation(ones, span.length, partial(count, span))
    return equation.applied(fact), lambda: split(fact, equation.carrying(fact), proof())


def repeated(span: Range, base: Form, above: bool) -> Theorem:
    """A product of equal factors is a power."""
    return _applied(_equal(_RANGE.product(_X.form), power(_X.form, _RANGE.length), above), span, x=base)


def shifted(kind: str, span: Range, body: Form, offset: Form, above: bool) -> Theorem:
    """The terms at i + offset are those of the range moved by the offset."""
    late = folded(kind, _RANGE.at(_F, _INDEX.form + _X.form), *_RANGE)
    moved = folded(kind, _F, _INDEX, _LOW.form + _X.form, _HIGH.form + _X.form)
    return _applied(_equal(late, moved, above, whole(_X.form)), span, body, x=offset)


def reflected(kind: str, span: Range, body: Form, centre: Form, above: bool) -> Theorem:
    """The terms at centre - i are those of the mirrored range."""
    backwards = folded(kind, _RANGE.at(_F, _X.form - _INDEX.form), *_RANGE)
    mirrored = folded(kind, _F, _INDEX, _X.form - _HIGH.form, _X.form - _LOW.form)
    return _applied(_equal(backwards, mirrored, above, whole(_X.form)), span, body, x=centre)


def of_power(
    base: Form, exponent: Form, bound: Callable[[Form, Form], Fact], *needs: Callable[[Form], Fact]
) -> Theorem:
    """A bound for a power with a whole exponent that is not negative, where its base meets the needs."""
    goal = bound(_X.form, _RANGE.length)
    theorem = _law((goal,), tuple(need(_X.form) for need in needs))[goal]
    return _applied(theorem, Range(_INDEX, ONE, exponent), x=base)


def below_exponential(span: Range, body: Form) -> Theorem:
    """Each factor f that is not negative is at most exp(f - 1)."""
    goal = Fact(exp(_RANGE.sum(_F) - _RANGE.length) - _RANGE.product(_F))
    return _applied(_law((goal,), (_each(Fact(_F)),))[goal], span, body)


def logarithm(span: Range, body: Form, above: bool) -> Theorem:
    """A product of positive factors is the exponential of the sum of their logarithms."""
    theorem = _equal(_RANGE.product(_F), exp(_RANGE.sum(log(_F))), above, _each(Fact(_F, True)))
    return _applied(theorem, span, body)


def positive_product(span: Range, body: Form, strict: bool) -> Theorem:
    goal = Fact(_RANGE.product(_F), strict)
    return _applied(_law((goal,), (_each(Fact(_F, strict)),))[goal], span, body)


def beside_one(span: Range, body: Form, above: bool) -> Theorem:
    """A product is at least 1, or between 0 and 1, if every factor is."""
    side = 1 if above else -1
    goal = Fact((_RANGE.product(_F) - 1) * side)
    hypotheses = (_each(Fact(_F)), _each(Fact((_F - 1) * side)))
    return _applied(_law((goal,), hypotheses)[goal], span, body)


def larger_product(span: Range, smaller: Form, larger: Form) -> Theorem:
    """Products are ordered as their factors are, if none is negative."""
    goal = Fact(_RANGE.product(_G) - _RANGE.product(_F))
    hypotheses = (_each(Fact(_F)), _each(Fact(_G - _F)))
    return _applied(_law((goal, Fact(_RANGE.product(_F))), hypotheses)[goal], span, smaller, larger)


def _each(fact: Fact) -> Literal:
    return always([_INDEX], in_range(*_RANGE), fact)


def _equal(left: Form, right: Form, above: bool, *hypotheses: Literal) -> Theorem:
    goals = Fact(left - right), Fact(right - left)
    return _law(goals, hypotheses)[goals[above]]


@cache
def _law(goals: tuple[Fact, ...], hypotheses: Sequence[Literal]) -> dict[Fact, Theorem]:
    # The prover that uses these laws also finds their proofs.
    from rsverify.provers.methods import new_prover
    from rsverify.provers.sequences import Sequences
    from rsverify.provers.stepping import Counter, stepwise

    known = [whole(_LOW.form), whole(_HIGH.form), Fact(_RANGE.length), *hypotheses]
    scope = Sequences.knowing(new_prover(), known, uses_laws=False)
    proved = stepwise(scope, goals, Counter(_HIGH, _LOW.form - 1, 1), 0)
    if len(proved) < len(goals):
        raise NotShownError
    return proved


def _applied(theorem: Theorem, span: Range, *bodies: Form, x: Form = ONE) -> Theorem:
    theorem = instance(theorem, {_LOW: span.low, _HIGH: span.high, _X: x})
    for call, body in zip((_F, _G), bodies, strict=False):
        function = Function(call.atoms[0].name, (_INDEX,), span.at(body, _INDEX.form))
        theorem = Theorem("function_instance", theorem, function)
    return theorem
