"""Prove the goals that share their hypotheses, after a stronger statement that a user may have offered."""

from collections.abc import Sequence

from rsverify.kernel.facts import Fact, Literal, Never
from rsverify.kernel.statements import goals
from rsverify.provers.goals import attempt
from rsverify.provers.induction import as_hints
from rsverify.provers.matching import denial_last
from rsverify.provers.sequences import Sequences
from rsverify.provers.stepping import Proofs
from rsverify.provers.theorems import Theorem
from rsverify.terms.term import Term, number


def literals_of(proposition: Term) -> tuple[Literal, ...]:
    """What it says, after what gives it a value."""
    absurd = goals(Term("implies", proposition, Term("lt", number(0), number(0))), 2)
    return absurd[-1].known if absurd else ()


def proved(scope: Sequences, wanted: Sequence[Fact], stronger: Sequence[Literal], depth: int) -> Proofs:
    """The first goal, if it can be, and any others that come with it. Nothing `stronger` is assumed."""
    quantified = [literal for literal in stronger if isinstance(literal, Never)]
    lemmas = _general(scope, [literal for literal in quantified if literal not in scope.allowed], depth)
    inner = scope.supposing(list(lemmas)) if lemmas else scope
    facts = [literal for literal in stronger if isinstance(literal, Fact)]
    if helps := _in_turn(inner, [*facts, *wanted], len(facts), depth):
        inner = inner.given(hints=as_hints(helps))
    found = _in_turn(inner, wanted, 1, depth)
    for literal, reason in lemmas.items():
        for goal, theorem in found.items():
            if literal in theorem.clause:
                found[goal] = Theorem("generalise", *reason, theorem)
    return found


def _in_turn(scope: Sequences, facts: Sequence[Fact], count: int, depth: int) -> Proofs:
    """Each of the first `count` facts, with the help of those before, or in one induction with the rest."""
    found = Proofs()
    for fact in facts[:count]:
        if fact not in found:
            inner = scope.given(hints=as_hints(found)) if found else scope
            others = [other for other in facts if other != fact and other not in found]
            if len(others) > 0 and depth and not inner.shown(fact):
                found |= attempt(inner.together, [fact, *others], depth) or {}
            elif theorem := inner.shown(fact, depth):
                found[fact] = theorem
    return found


def _general(scope: Sequences, literals: Sequence[Never], depth: int) -> dict[Never, tuple]:
    """Those that can be proved, each with the arguments that let the kernel generalise it."""
    groups: dict[tuple, dict[Fact, Never]] = {}
    for literal in literals:
        variables, facts = literal.opened(scope.variables)
        *guards, denial = denial_last(facts)
        groups.setdefault((tuple(variables), tuple(guards)), {})[denial.negated()] = literal
    return {
        group[fact]: (variables, [*guards, fact.negated()], theorem)
        for (variables, guards), group in groups.items()
        for fact, theorem in _in_turn(scope.given(*guards), list(group), len(group), depth).items()
    }
