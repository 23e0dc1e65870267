"""Which steps carry a derivation, which only rearrange another, and which a reader takes for granted."""

from collections.abc import Mapping, Sequence
from functools import cache

from rsverify.exposition.derivations import Derived, is_wholeness
from rsverify.kernel import forms
from rsverify.kernel.certificates import Checked
from rsverify.kernel.facts import Fact, Never, normal
from rsverify.kernel.forms import Form

Product = list[tuple[Fact, int]]
_MAIN = {
    "taylor",
    "large",
    "induction",
    "termwise",
    "peel",
    "empty",
    "instance",
    "function_instance",
    "generalise",
}
_TANGENT = "exp(x) >= 1 + x"
_X = forms.variable("x").form


class Roles:
    def __init__(self, checked: Checked, lemmas: Mapping[frozenset, str], has_model: bool) -> None:
        self._lemmas, self._has_model = lemmas, has_model
        self._hypotheses = {x for goal, _ in checked.proofs for x in goal.known if isinstance(x, Never)}
        self.carries, self.is_weighty = cache(self._carries), cache(self._is_weighty)
        self.chain = cache(self._chain)

    def is_main(self, derived: Derived) -> bool:
        """Whether its own step is more than algebra."""
        rule, arguments, clause = derived.step
        if clause in self._lemmas or rule in _MAIN:
            return True
        if rule == "mean_value":
            return forms.linear(arguments[0], arguments[1]) is None
        if (exponent := tangent_at(derived)) is not None:
            # The provers get log(xy) = log(x) + log(y) from the tangent of exp, which no person would.
            return not forms.is_zero(forms.exp(exponent) - 1)
        return rule == "use" and bool(self.source(derived))

    def _carries(self, derived: Derived) -> bool:
        """Whether it rests on a main step."""
        return (self.is_main(derived) or any(map(self.carries, derived.children))) and not is_plain(
            derived.fact
        )

    def source(self, derived: Derived) -> str:
        """The hypothesis that a step uses. It is empty for a mere bound on a chance, a reward or an entry."""
        if self._hypotheses.isdisjoint(derived.step.clause):
            return "the induction hypothesis"
        calls = {part.name.rstrip("'") for part in derived.fact.form.all_atoms if part.kind == "call"}
        names = calls - {"policy", "best"} if self._has_model else set()
        if names <= {"r", "P"}:
            return "hypothesis" * (len(derived.fact.form.atoms) > 1)
        if len(names) == 1:
            return "definition, as no step is left"
        if "total" in names:
            return "the definition of the total"
        if "P" in names:
            return "the Bellman equation"
        return "the definition of the value" if "V_pi" in names or "best" in calls else "optimality"

    def _is_weighty(self, derived: Derived) -> bool:
        """Whether it is more than a sign, an identity or a bound that can be read off."""
        if self.carries(derived):
            return True
        form = derived.fact.form
        if len(form.terms) < 3 or min(form.terms.values()) > 0 or is_plain(derived.fact):
            return False
        core = self.chain(derived)[-1]
        is_told = any(self.is_weighty(branch) for _, branch in core.cases) or bool(products(core))
        return is_told and any(len(monomial) != 1 or monomial[0][0].kind != "log" for monomial in form.terms)

    def _chain(self, derived: Derived) -> list[Derived]:
        """The aim, and each fact of which it is a rearrangement, down to the one that needs a reason."""
        chain = [derived]
        while found := self._principal(chain[-1], [y for x in chain for y in x.lemmas if y not in chain]):
            chain.append(found)
        return chain

    def _principal(self, derived: Derived, lemmas: Sequence[Derived]) -> Derived | None:
        rule, arguments, clause = derived.step
        if clause in self._lemmas or not lemmas:
            return None
        if rule == "equals":
            template, hole, old, new = arguments
            ends = template.replaced({hole: old}), template.replaced({hole: new}).negated()
            wanted = {normal(derived.shown(fact)) for fact in ends}
            return next((x for x in lemmas if normal(x.fact) in wanted), None)
        if len(found := products(derived)) != 1:
            return None
        sums = [fact for fact, _ in found[0] if len(fact.form.terms) > 1]
        facts = {normal(fact) for fact, n in found[0] if n == 1}
        weighty = [x for x in derived.lemmas if normal(x.fact) in facts and self.is_weighty(x)]
        return weighty[0] if len(weighty) == 1 and (self.carries(weighty[0]) or len(sums) == 1) else None


def tangent_at(derived: Derived) -> Form | None:
    """u, if the step is exp(u) >= 1 + u."""
    return (
        derived.values(_X) if derived.step.rule == "law" and derived.step.arguments[0] == _TANGENT else None
    )


def is_plain(fact: Fact) -> bool:
    """An identity, a matter of wholeness, or a linear bound on the variables."""
    atoms = fact.form.atoms
    is_bound = all(len(m) < 2 and all(x.kind == "variable" and n == 1 for x, n in m) for m in fact.form.terms)
    return (
        is_bound or is_wholeness(fact) or any(x.kind == "exists" for x in atoms) or forms.is_zero(fact.form)
    )


def products(derived: Derived) -> list[Product]:
    """Those that a combination adds up to a positive multiple of its aim, if it is of that plain kind."""
    if derived.step.rule != "combination" or derived.step.arguments[1]:
        return []
    others = []
    for product in derived.step.arguments[0]:
        powers = [n for fact, n in product if normal(fact) in derived.denial]
        if powers not in ([], [1]):
            return []
        if not powers:
            others.append([(derived.shown(fact), n) for fact, n in product])
    return [product for product in others if not any(forms.is_zero(fact.form) for fact, _ in product)]
