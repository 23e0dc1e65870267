"""From the lemmas for a proof's steps to its theorem."""

from rsverify.coq import conditions, limits
from rsverify.coq.expressions import Expression, node, of_form
from rsverify.coq.kinds import NONZERO, POSITIVE, Kind
from rsverify.coq.scopes import MissingError, Scope, stated
from rsverify.coq.script import binders
from rsverify.coq.statements import (
    All,
    Condition,
    ForLarge,
    Given,
    Proposition,
    Tends,
    condition_text,
    in_proof,
)
from rsverify.coq.steps import Steps
from rsverify.kernel.certificates import Checked
from rsverify.kernel.facts import Fact
from rsverify.kernel.rules import Clause


class _Goals(Scope):
    """A scope that may also draw on the steps that meet the kernel's goals."""

    def __init__(self, steps: Steps, checked: Checked) -> None:
        super().__init__(steps.script)
        self.steps = steps
        self.goals = [(goal.fact, checked.steps[place].clause) for goal, place in checked.proofs]

    def otherwise(self, expression: Expression, kind: Kind) -> str:
        if kind == NONZERO:
            self.show(node("Rabs", expression), POSITIVE)
        else:
            wanted, goals = self.normal(expression)[0].primitive, self.goals
            for place, (fact, clause) in enumerate(goals):
                # A goal may rest on those before it.
                self.goals = goals[:place]
                if fact.variables <= expression.variables and self._settles(fact, clause, wanted):
                    break
            self.goals = goals
        return self.known(expression, kind)

    def _settles(self, fact: Fact, clause: Clause, wanted: object) -> bool:
        try:
            if fact.truth is None and self.normal(of_form(fact.form))[0].primitive != wanted:
                return False
            self.indirectly(*stated(fact), lambda inner: self.steps.instance(inner, clause))
        except MissingError:
            # The same fact may be a goal under other hypotheses.
            return False
        return True


def _shown(scope: Scope, claim: Proposition) -> str:
    if isinstance(claim, Condition):
        return conditions.show(scope, claim)
    if isinstance(claim, All):
        return conditions.conjunction([_shown(scope, part) for part in (*claim.needs, *claim.parts)])
    if isinstance(claim, Tends):
        return limits.tends(scope, *claim)
    script = scope.script
    if isinstance(claim, ForLarge):
        text = in_proof(script, claim.body)
        return limits.for_large(scope, claim.variable, lambda: text, lambda large: _shown(large, claim.body))
    named = {script.fresh("h"): hypothesis for hypothesis in claim.hypotheses}

    def body(inner: Scope) -> str:
        for name, hypothesis in named.items():
            conditions.suppose(inner, hypothesis, name)
        return _shown(inner, claim.body)

    head = binders(list(map(script.variable, claim.variables)))
    head += "".join(f"({name} : {condition_text(x, script.written)}) " for name, x in named.items())
    proof = scope.inner(claim.variables).block(body)
    return f"(fun {head}=>\n  {proof})" if head else f"({proof})"


def proof(steps: Steps, checked: Checked, claim: Given) -> str:
    return _shown(_Goals(steps, checked), claim)
