"""Rules that bring a goal closer to a question about the signs of polynomials."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise, permutations

from rsverify.kernel.facts import FALSE, Fact, equation, nonzero
from rsverify.kernel.forms import ZERO, Atom, Form, Monomial, linear, log, product, replace, term, total
from rsverify.provers.factoring import factors, parts
from rsverify.provers.goals import Prover, Step, attempt
from rsverify.provers.linear import contradiction
from rsverify.provers.regions import Region, by_name
from rsverify.provers.rewriting import three_ways
from rsverify.provers.substitutions import changed
from rsverify.provers.theorems import (
    NotShownError,
    Theorem,
    by_sign,
    combine,
    from_logarithms,
    from_powers,
    split,
    weight,
)

_MAX_ENUMERATED = 64
_MAX_ORDERED = 4


def factorise(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    scale, pieces = factors(goal.form)
    if not scale:
        return None if goal.strict else prover.step(goal, where, lambda _: combine([goal.negated()]))
    if len(pieces) < 2 and all(n == 1 for _, n in pieces):
        return None
    side, steps, known, unsigned = (1 if scale > 0 else -1), [], [(weight(abs(scale)), 1)], []
    for piece, n in sorted(pieces, key=lambda item: len(item[0].key)):
        strict = goal.strict and n > 0
        if n % 2 == 0:
            steps += [prover.need(nonzero(piece), where, depth)] if strict else []
            known.append((Fact(piece, strict), n))
        elif found := prover.sign(piece, where, depth, strict=strict):
            side *= found
            steps.append(prover.need(Fact(piece * found, strict), where, depth))
            known.append((Fact(piece * found, strict), n))
        else:
            unsigned.append((piece, strict))
            known.append((Fact(piece, strict), n - 1))
    if unsigned or side < 0:
        rest = Fact(product(piece for piece, _ in unsigned) * side, goal.strict)
        steps.append(_product_by_cases(prover, rest, side, unsigned, where, depth))
        known.append((rest, 1))
    return prover.step(goal, where, lambda _: combine([goal.negated()], known), *steps)


def _product_by_cases(
    prover: Prover, goal: Fact, side: int, pieces: list[tuple[Form, bool]], where: Region, depth: int
) -> Step:
    """The goal is about `side` times the product of the pieces. Those marked strict could be 0."""
    if not pieces:
        raise NotShownError
    (first, first_strict), *others = pieces
    above, below, zero = three_ways(first)
    if not others and first_strict and depth > 0:
        weakly = prover.need(Fact(first * side), where, depth - 1)
        return prover.step(goal, where, prover.case(FALSE, where.given(*zero), depth - 1), weakly)
    if not others:
        raise NotShownError
    rest = Fact(product(piece for piece, _ in others) * side, goal.strict)
    branches = []
    for [fact], signed in ((above, rest), (below, Fact(-rest.form, rest.strict))):
        step = prover.case(signed, where.given(fact), depth)
        build = partial(lambda product, _: combine([goal.negated()], product), [fact, signed])
        branches.append(([fact], prover.step(goal, where.given(fact), build, step)))
    if first_strict:
        branches.append((zero, prover.case(FALSE, where.given(*zero), depth)))
    elif not goal.strict:
        vanishes = partial(combine, [goal.negated()], zeros=[(first, rest.form)])
        branches.append((zero, prover.step(goal, where.given(*zero), lambda _: vanishes())))
    return prover.joined(goal, where, branches)


def clear_quickly(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Try the cheap rules on the goal as it stands, since rewriting can hide a sign that is plain now."""
    return (
        attempt(factorise, prover, goal, where, 0)
        or add_facts(prover, goal, where)
        or attempt(shift, prover, goal, where, frozenset())
    )


def add_facts(prover: Prover, goal: Fact, where: Region) -> Step | None:
    theorem = contradiction([goal.negated(), *where.facts]) if len(where.facts) > 1 else None
    return prover.step(goal, where, lambda _: theorem) if theorem else None


def shift(prover: Prover, goal: Fact, where: Region, slacks: frozenset[Atom]) -> Step | None:
    """Measure each variable from a bound, so that the facts only say that variables are not negative."""
    move = next(_slack_moves(prover, where, slacks), None)
    if move is None:
        return (prover.evident(goal, where) or attempt(factorise, prover, goal, where, 0)) if slacks else None
    x, fact, (slope, intercept) = move
    t = where.fresh(goal.form)
    value = (t.form - intercept) / slope
    within = where.without(fact).replaced({x: value}).given(Fact(t.form, fact.strict))
    step = shift(prover, goal.replaced({x: value}), within, slacks | {t})
    return step and changed(prover, goal, where, step, x, value, t, fact.form)


def _slack_moves(
    prover: Prover, where: Region, slacks: frozenset[Atom]
) -> Iterator[tuple[Atom, Fact, tuple[Form, Form]]]:
    facts = sorted(where.facts, key=lambda fact: -len(fact.form.variables))
    for side in (1, -1):
        for fact in facts:
            for x in by_name(fact.form.variables - slacks):
                line = linear(fact.form, x)
                if line and line[1] and prover.evident(Fact(line[0] * side, True), where):
                    yield x, fact, line


def enumerate_integer(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Take the values of a whole number one by one: all if they are few, or else the first."""
    for n in by_name(where.integers):
        side = where.box[n]
        if side.high - side.low < _MAX_ENUMERATED:
            values = range(int(side.low.unique_fmpz()), int(side.high.unique_fmpz()) + 1)
            return prover.cases(goal, where, (equation(k - n.form) for k in values), depth - 1)
    for n in by_name(where.integers):
        low = where.box[n].low
        first = n.form - (int(low.unique_fmpz()) if abs(low) < 2**64 else 0)
        if step := attempt(prover.cases, goal, where, three_ways(first), depth - 1):
            return step
    return None


def discriminant(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """a*u^2 + b*u + c is never negative if a, c and 4*a*c - b^2 are not."""
    for part in goal.form.atoms:
        powers = goal.form.grouped({part}.__contains__)
        a, b, c = (powers.pop(monomial, ZERO) for monomial in (((part, 2),), ((part, 1),), ()))
        is_quadratic = not powers and a and b and c and part not in a.variables | b.variables | c.variables
        if not is_quadratic or part.kind != "variable":
            continue
        premises = (Fact(a * c * 4 - b * b, goal.strict), Fact(a), Fact(c))
        if any(where.breaking(premise) is not None for premise in premises):
            continue
        steps = [prover.need(premise, where, depth) for premise in premises]
        is_curved = goal.strict or prover.evident(Fact(a, True), where) is not None
        build = partial(_completed_square, goal, part.form, a, b, c, is_curved)
        return prover.step(goal, where, build, *steps)
    return None


def _completed_square(goal: Fact, u: Form, a: Form, b: Form, c: Form, is_curved: bool, _: object) -> Theorem:
    room, curved = Fact(a * c * 4 - b * b, goal.strict), Fact(a, not goal.strict)
    main = combine([weight(4), goal.negated(), curved], [(Fact(a * u * 2 + b), 2)], [room])
    if is_curved:
        return main
    sloped = combine([(Fact(b, True), 2)], [room], zeros=[(a, c * -4)])
    flat = combine([goal.negated()], [Fact(c)], zeros=[(a, u * u), (b, u)])
    return split(curved, main, by_sign(b, sloped, sloped, flat))


def square(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """From a >= 0 and a^2 >= b^2 follows a >= b."""
    for larger, degree in _root_sides(goal.form):
        if step := attempt(_by_powers, prover, goal, where, depth - 1, larger, degree):
            return step
        for part in (larger - goal.form, larger):
            halves = [[Fact(part)], [Fact(-part, True)]]
            if _is_mixed(part, where) and (step := attempt(prover.cases, goal, where, halves, depth - 1)):
                return step
    return None


def _by_powers(prover: Prover, goal: Fact, where: Region, depth: int, larger: Form, degree: int) -> Step:
    smaller = larger - goal.form
    raised = prover.case(Fact(larger**degree - smaller**degree, goal.strict), where, depth)
    signed = prover.case(Fact(larger), where, depth)
    return prover.step(
        goal, where, lambda _: from_powers(larger, smaller, degree, goal.strict), raised, signed
    )


def _root_sides(form: Form) -> Iterator[tuple[Form, int]]:
    roots = dict.fromkeys((a, n.denominator) for m, _ in form.ordered for a, n in m if n.denominator > 1)
    roots = {root: None for root in roots if root[0].kind != "exp" and root[1] <= 4}
    for root, degree in roots:
        rooted = total(p for p in parts(form) if dict(p.ordered[0][0]).get(root, 0).denominator > 1)
        yield from ((rooted, degree), (form - rooted, degree))
    if len(roots) > 1:
        yield total(part for part in parts(form) if part.ordered[0][1] > 0), 2


def _is_mixed(form: Form, where: Region) -> bool:
    return all(where.breaking(Fact(form * side)) is not None for side in (1, -1))


def take_logarithms(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Compare the logarithms of one exponential term and of the rest."""
    groups = goal.form.grouped(lambda part: part.kind == "exp" and bool(part.variables))
    for monomial, coefficient in list(groups.items())[:4]:
        side = prover.sign(coefficient, where, depth - 1, strict=True) if monomial else 0
        if side and (
            step := attempt(_logarithms, prover, goal, where, depth - 1, monomial, coefficient * side, side)
        ):
            return step
    return None


def _logarithms(
    prover: Prover, goal: Fact, where: Region, depth: int, monomial: Monomial, size: Form, side: int
) -> Step:
    own = term(monomial) * size
    other = own - goal.form * side
    logs = Fact((log(term(monomial)) + log(size) - log(other)) * side, goal.strict)
    positive, sized = Fact(other, True), prover.need(Fact(size, True), where, depth)
    if side < 0:
        steps = prover.need(positive, where, depth), prover.need(logs, where, depth)
        return prover.step(goal, where, lambda _: from_logarithms(other, own, logs), sized, *steps)
    # Where the other side is not positive, there is nothing to show.
    step = prover.case(logs, where.given(positive), depth)
    hints = {
        positive: partial(
            combine, [positive.negated()], [goal.negated()], [Fact(term(monomial), True), Fact(size, True)]
        )
    }
    return prover.step(goal, where, lambda _: from_logarithms(own, other, logs), sized, step, hints=hints)  # type: ignore[arg-type]


def subtract_fact(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Take away the multiple of a fact that cancels a term."""
    for fact in where.facts:
        if len(fact.form.terms) < 2 or (len(fact.form.variables) == 1 == len(fact.form.all_atoms)):
            continue
        for multiple in dict.fromkeys(
            ours / theirs for ours in parts(goal.form) for theirs in parts(fact.form)
        ):
            divisors = (part for part, n in next(iter(multiple.terms)) if n < 0)
            if len(multiple.terms) > 1 or not all(where.box[part].exceeds_zero(True) for part in divisors):
                continue
            rest = goal.form - multiple * fact.form
            if len(rest.terms) <= len(goal.form.terms) and prover.evident(Fact(multiple), where):
                factor = Fact(
                    multiple, fact.strict and prover.evident(Fact(multiple, True), where) is not None
                )
                remainder = Fact(rest, goal.strict and not factor.strict)
                if step := prover.prove(remainder, where, (depth - 1) // 2):
                    products = [goal.negated()], [factor, fact], [remainder]
                    return prover.step(goal, where, lambda _: combine(*products), step)  # noqa: B023
    return None


def contrapose(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """Suppose the goal false and contradict a fact that is harder to use than the goal."""
    for fact in where.facts:
        if any(linear(goal.form, x) and not linear(fact.form, x) for x in fact.form.variables):
            step = attempt(prover.case, fact.negated(), where.without(fact).given(goal.negated()), depth - 1)
            if step:
                return prover.step(goal, where, step)
    return None


def order_variables(prover: Prover, goal: Fact, where: Region, depth: int) -> Step | None:
    """A form that vanishes where all its variables are equal is often simple once they are ordered."""
    variables = by_name(goal.form.variables)
    if not 1 < len(variables) <= _MAX_ORDERED or replace(
        goal.form, dict.fromkeys(variables, variables[0].form)
    ):
        return None
    orders = ([Fact(b.form - a.form) for a, b in pairwise(order)] for order in permutations(variables))
    return prover.cases(goal, where, orders, depth - 1)
