"""The kernel's rule `induction`, by descent on a real level: no part's facts hold at a measure up to it."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial

from rsverify.coq.conditions import conjunction
from rsverify.coq.expressions import Expression, number, of_atom, of_form
from rsverify.coq.kinds import NONNEGATIVE
from rsverify.coq.scopes import Scope, opened, opened_at
from rsverify.kernel.facts import Fact, bound, never
from rsverify.kernel.forms import Atom, Form, fresh
from rsverify.kernel.rules import Clause, smaller_cases


def descent(
    scope: Scope,
    apply: Callable[[Scope, Clause], str],
    variables: Sequence[Atom],
    measure: Form,
    parts: Sequence[tuple[Sequence[Fact], Clause]],
    chosen: int,
) -> str:
    """`apply` proves False from an earlier step's clause."""
    literals = [literal for facts, clause in parts for literal in (*facts, *clause)]
    r = fresh({*variables, *measure.variables}.union(*(literal.variables for literal in literals)), "r")
    level, size, one = of_atom(r), of_form(measure), number(1)
    supposed = [
        [*opened_at(never(variables, [*facts, Fact(measure)]), variables), (level - size, NONNEGATIVE)]
        for facts, _ in parts
    ]
    hypothesis = scope.script.fresh("h")

    def used(there: Scope, proof: str, part: int, values: Mapping[Atom, Expression]) -> str:
        points = [of_atom(x).at(values) for x in variables]
        premises = [there.show(x.at(values), kind) for x, kind in supposed[part]]
        return there.applied(f"proj1 {'(proj2 ' * part}{proof}{')' * part}", *points, *premises)

    def smaller(there: Scope, part: int) -> str:
        values = {x: of_atom(bound(k)) for k, x in enumerate(variables)}
        earlier = size.at(values)
        gaps = (level - size) + (size - one - earlier)
        gap = there.carried(NONNEGATIVE, there.show(gaps, NONNEGATIVE), gaps, level - one - earlier)
        proof = there.let(hypothesis, earlier, there.show(earlier, NONNEGATIVE), gap)
        return used(there, proof, part, {**values, r: earlier})

    def step(there: Scope, part: int) -> str:
        for other, (facts, _) in enumerate(parts):
            case = smaller_cases(variables, measure, facts)
            there.exclude(case, there.function(*opened(case), partial(smaller, part=other)))
        return apply(there, parts[part][1])

    inner, name = scope.inner([r]), scope.script.variable(r)
    steps = [inner.function(variables, each, partial(step, part=k)) for k, each in enumerate(supposed)]
    claim = "".join(f"({scope.impossible(variables, each)}) /\\ " for each in supposed) + "True"
    proof = f"(fun {name} {hypothesis} => {conjunction([*steps, 'I'])})"
    return used(
        scope, scope.let("rule_induction", f"(fun {name} : R => {claim})", proof, size), chosen, {r: size}
    )
