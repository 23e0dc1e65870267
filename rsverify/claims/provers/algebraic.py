"""Rules that bring a goal closer to a question about the signs of polynomials."""

from collections.abc import Iterator
from itertools import pairwise, permutations

from rsverify.claims.provers.algebra import (
    ONE,
    ZERO,
    Atom,
    Form,
    Monomial,
    absolute,
    log,
    product,
    replace,
    term,
    total,
)
from rsverify.claims.provers.factoring import factors
from rsverify.claims.provers.goals import NotShownError, Prover, attempt, evident
from rsverify.claims.provers.proofs import Step
from rsverify.claims.provers.reductions import substituted, three_ways
from rsverify.claims.provers.regions import Fact, Region, by_name, linear

_MAX_ENUMERATED = 64
_MAX_ORDERED = 4


def factorise(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    scale, pieces = factors(goal.form)
    if not scale:
        return None if goal.strict else Step("over a common denominator, both sides are equal")
    if len(pieces) < 2 and all(n == 1 for _, n in pieces):
        return None
    shown = " * ".join(["{}", *("({})" + (f"^{n}" if n != 1 else "") for _, n in pieces)])
    side, parts, unsigned = (1 if scale > 0 else -1), [], []
    for piece, n in sorted(pieces, key=lambda item: len(item[0].key)):
        strict = goal.strict and n > 0
        if n % 2 == 0:
            parts += [prover.need(Fact(absolute(piece), True), where, depth)] if strict else []
        elif found := prover.sign(piece, where, depth, strict=strict):
            side *= found
            parts.append(prover.need(Fact(piece * found, strict), where, depth))
        else:
            unsigned.append((piece, strict))
    if unsigned or side < 0:
        parts.append(_product_by_cases(prover, side, unsigned, where, depth))
    return Step(f"the difference is {shown}", (scale, *(piece for piece, _ in pieces)), tuple(parts))


def _product_by_cases(
    prover: Prover, side: int, pieces: list[tuple[Form, bool]], where: Region, depth: int
) -> Step:
    """Show that `side` times the product is not negative, and that the pieces marked strict are not zero."""
    if not pieces:
        raise NotShownError
    (first, first_strict), *others = pieces
    above, below, zero = three_ways(first)
    if not others and first_strict and depth > 0:
        weakly = prover.need(Fact(first * side), where, depth - 1)
        return Step("it is never zero", parts=(weakly, prover.cases([(zero, Fact(-ONE), where)], depth - 1)))
    if not others:
        raise NotShownError
    rest = Fact(product(piece for piece, _ in others) * side, any(strict for _, strict in others))
    branches = [(above, rest, where), (below, Fact(-rest.form, rest.strict), where)]
    return prover.cases(branches + [(zero, Fact(-ONE), where)] * first_strict, depth)


def clear_quickly(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Try the cheap rules on the goal as it stands, since rewriting can hide a sign that is plain now."""
    return attempt(factorise, prover, goal, where, 0) or attempt(shift, prover, goal, where, 0)


def shift(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Measure each variable from a bound, so that the facts only say that variables are not negative."""
    changes: list[Form | Atom] = []
    slacks: set[Atom] = set()
    while move := next(_slack_moves(where, slacks), None):
        x, fact, (slope, intercept) = move
        t = where.fresh(goal.form)
        value = (t.form - intercept) / slope
        goal = substituted(goal, {x: value})
        where = where.without(fact).replaced({x: value}).given(Fact(t.form, fact.strict))
        slacks.add(t)
        changes += [x, value]
    if not changes:
        return None
    step = evident(goal, where) or attempt(factorise, prover, goal, where, 0)
    return step and Step(
        "put " + ", ".join(["{} = {}"] * len(slacks)) + ", where no new variable is negative",
        tuple(changes),
        (step._replace(shows=goal),),
    )


def _slack_moves(where: Region, slacks: set[Atom]) -> Iterator[tuple[Atom, Fact, tuple[Form, Form]]]:
    facts = sorted(where.facts, key=lambda fact: -len(fact.form.variables))
    for side in (1, -1):
        for fact in facts:
            for x in by_name(fact.form.variables - slacks):
                line = linear(fact.form, x)
                if line and line[1] and evident(Fact(line[0] * side, True), where):
                    yield x, fact, line


def enumerate_integer(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Take the values of a whole number one by one: all if they are few, or else the first."""
    for n in by_name(where.integers):
        side = where.box[n]
        if side.high - side.low < _MAX_ENUMERATED:
            values = range(int(side.low.unique_fmpz()), int(side.high.unique_fmpz()) + 1)
            return prover.cases(
                (([Fact(n.form - k), Fact(k - n.form)], goal, where) for k in values), depth - 1
            )
    for n in by_name(where.integers):
        low = where.box[n].low
        first = n.form - (int(low.unique_fmpz()) if abs(low) < 2**64 else 0)
        if step := attempt(prover.cases, ((facts, goal, where) for facts in three_ways(first)), depth - 1):
            return step
    return None


def discriminant(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """a*u^2 + b*u + c is never negative if a, c and 4*a*c - b^2 are not."""
    for part in goal.form.atoms:
        powers = goal.form.grouped({part}.__contains__)
        a, b, c = (powers.pop(monomial, ZERO) for monomial in (((part, 2),), ((part, 1),), ()))
        if (
            powers
            or not (a and b and c)
            or part.kind != "variable"
            or part in a.variables | b.variables | c.variables
        ):
            continue
        premises = (Fact(a * c * 4 - b * b, goal.strict), Fact(a), Fact(c))
        if any(premise.fails_at(point) for premise in premises for point in where.samples):
            continue
        steps = [prover.need(premise, where, depth) for premise in premises]
        return Step("a quadratic in {} that does not change sign", (part,), tuple(steps))
    return None


def square(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """From a >= 0 and a^2 >= b^2 follows a >= b."""
    for larger, degree in _root_sides(goal.form):
        smaller = larger - goal.form
        squared = Fact(larger**degree - smaller**degree, goal.strict)

        def squares(within: Region, larger: Form = larger, squared: Fact = squared) -> Step:
            second = prover.case(squared, within, depth - 1)
            first = prover.case(Fact(larger), within, depth - 1)
            return Step("compare powers of {} and {}", (larger, larger - goal.form), (first, second))

        if step := attempt(squares, where):
            return step
        for part in (smaller, larger):
            if _is_mixed(part, where) and (step := attempt(_split, prover, goal, where, depth - 1, part)):
                return step
    return None


def _root_sides(form: Form) -> Iterator[tuple[Form, int]]:
    roots = dict.fromkeys((a, n.denominator) for m, _ in form.ordered for a, n in m if n.denominator > 1)
    roots = {root: None for root in roots if root[0].kind != "exp" and root[1] <= 4}
    for root, degree in roots:
        rooted = total(p for p in form.parts() if dict(p.ordered[0][0]).get(root, 0).denominator > 1)
        yield from ((rooted, degree), (form - rooted, degree))
    if len(roots) > 1:
        yield total(part for part in form.parts() if part.ordered[0][1] > 0), 2


def _is_mixed(form: Form, where: Region) -> bool:
    return all(any(map(Fact(form * side, True).holds_at, where.samples)) for side in (1, -1))


def _split(prover: Prover, goal: Fact, where: Region, depth: int, form: Form) -> Step:
    return prover.cases((([fact], goal, where) for fact in (Fact(form), Fact(-form, True))), depth)


def take_logarithms(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Compare the logarithms of one exponential term and of the rest."""
    groups = goal.form.grouped(lambda part: part.kind == "exp" and bool(part.variables))
    for monomial, coefficient in list(groups.items())[:4]:
        side = prover.sign(coefficient, where, depth - 1, strict=True) if monomial else 0
        if side and (
            step := attempt(_logarithms, prover, goal, where, depth - 1, monomial, coefficient, side)
        ):
            return step
    return None


def _logarithms(
    prover: Prover, goal: Fact, where: Region, depth: int, monomial: Monomial, coefficient: Form, side: int
) -> Step:
    other = (term(monomial) * coefficient - goal.form) * side
    logs = Fact((log(term(monomial)) + log(coefficient * side) - log(other)) * side, goal.strict)
    if side > 0:
        # Where the other side is not positive, there is nothing to show.
        parts = [prover.case(logs, where.given(Fact(other, True)), depth)]
    else:
        parts = [prover.need(Fact(other, True), where, depth), prover.need(logs, where, depth)]
    return Step("take logarithms where both sides are positive", parts=tuple(parts))


def subtract_fact(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Take away the multiple of a fact that cancels a term."""
    for fact in where.facts:
        if len(fact.form.terms) < 2 or (len(fact.form.variables) == 1 == len(fact.form.all_atoms)):
            continue
        quotients = (ours / theirs for ours in goal.form.parts() for theirs in fact.form.parts())
        for multiple in dict.fromkeys(quotients):
            divisors = (part for part, n in next(iter(multiple.terms)) if n < 0)
            if len(multiple.terms) > 1 or not all(where.box[part].exceeds_zero(True) for part in divisors):
                continue
            rest = goal.form - multiple * fact.form
            if len(rest.terms) <= len(goal.form.terms) and evident(Fact(multiple), where):
                strict = goal.strict and not (fact.strict and evident(Fact(multiple, True), where))
                if step := prover.prove(Fact(rest, strict), where, (depth - 1) // 2):
                    return Step("take away {} times {}", (multiple, fact), (step,))
    return None


def contrapose(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Suppose the goal false and contradict a fact that is harder to use than the goal."""
    for fact in where.facts:
        if any(linear(goal.form, x) and not linear(fact.form, x) for x in fact.form.variables):
            step = attempt(prover.case, fact.negated(), where.without(fact).given(goal.negated()), depth - 1)
            if step:
                return Step("otherwise {} would fail", (fact,), (step,))
    return None


def order_variables(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """A form that vanishes where all its variables are equal is often simple once they are ordered."""
    variables = by_name(goal.form.variables)
    if not 1 < len(variables) <= _MAX_ORDERED or replace(
        goal.form, dict.fromkeys(variables, variables[0].form)
    ):
        return None
    orders = ([Fact(b.form - a.form) for a, b in pairwise(order)] for order in permutations(variables))
    return prover.cases(((facts, goal, where) for facts in orders), depth - 1)
