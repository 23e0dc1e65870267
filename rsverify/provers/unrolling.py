"""Unroll a linear recursion, forwards or backwards, to the end of the range on which it holds."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import ONE, Atom, Form, folded, linear, power, replace
from rsverify.provers.goals import attempt
from rsverify.provers.induction import as_hints
from rsverify.provers.matching import calls_in, denial_last
from rsverify.provers.scopes import Hints
from rsverify.provers.stepping import up_to
from rsverify.provers.unfolding import line_in, ratio

if TYPE_CHECKING:
    from rsverify.provers.sequences import Sequences


def is_recursive(scope: "Sequences", call: Atom) -> bool:
    """Whether a hypothesis ties one value of the function to another."""
    calls = (calls_in(hypothesis.facts) for hypothesis in scope.hypotheses)
    return any(sum(other.name == call.name for other in each) > 1 for each in calls)


def unrolled(scope: "Sequences", call: Atom, goal: Fact) -> Iterator[Hints]:
    """From d(i) <= q(i) d(i +- 1) + c(i), or the same with >=, a bound for this value of d."""
    for hypothesis in scope.hypotheses:
        if hypothesis.size != 1 or len(call.arguments) != 1:
            continue
        i = scope.new_variable(goal.form)
        *guards, denial = denial_last(hypothesis.at([i.form]))
        pair = [other for other in calls_in([denial]) if other.name == call.name and i in other.variables]
        for ours, theirs in (pair, pair[::-1]) if len(pair) == 2 else ():
            step, offset = (theirs.argument - ours.argument).rational, ours.argument - i.form
            if step not in (1, -1) or i in offset.variables:
                continue
            lines = (linear(guard.form, i) for guard in guards)
            ends = [-line[1] / line[0] for line in lines if line and (line[0].rational or 0) * step < 0]
            if ends and (found := attempt(_bound, scope, call, denial, i, ours, theirs, ends[0])):
                yield found


def _bound(
    scope: "Sequences", call: Atom, denial: Fact, i: Atom, ours: Atom, theirs: Atom, end: Form
) -> Hints | None:
    """The recursion gives `ours` by `theirs` for each i, from where `ours` is the call as far as `end`."""
    line = line_in(denial.form, ours)
    if line is None or line[0].rational is None or (rest := line_in(line[1], theirs)) is None:
        return None
    rate, extra = ratio(-rest[0], line[0]), ratio(-rest[1], line[0])
    side, step = (1 if line[0].rational > 0 else -1), int((theirs.argument - ours.argument).rational)
    here = call.argument - ours.argument + i.form
    m = scope.new_variable(i.form, call.form)
    j = scope.new_variable(i.form, m.form, call.form)

    def weight(start: Form, stop: Form) -> Form:
        """The product of the rates from `start` up to `stop`, which is left out."""
        if i not in rate.variables:
            return ONE if rate == ONE else power(rate, (stop - start) * step)
        return folded("prod", replace(rate, {i: j.form}), j, *(start, stop - step)[::step])

    far = replace(theirs.form, {i: end})
    added = folded("sum", weight(m.form, i.form) * extra, i, *(m.form, end)[::step])
    fact = Fact((weight(m.form, end + step) * far + added - replace(ours.form, {i: m.form})) * side)
    if not scope.holds(Fact((end + step - here) * step)):
        return None
    start = end if scope.holds(Fact((end - here) * step)) else end + step
    work = partial(attempt, up_to, scope, [fact], m, start, here, -step)
    return as_hints(scope.remembered((fact, here, scope.patience), work) or {})
