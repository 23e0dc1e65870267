"""The bound that an attack on regret is aimed at: a formula, O(formula), or one of the sources' bounds."""

import math
import re
from fractions import Fraction

from rsverify.adversary.families import Case
from rsverify.agents.formulas import formula
from rsverify.arithmetic import Ball, Number, precision
from rsverify.arithmetic.multiprecision import guard_digits, mpmath_numbers
from rsverify.bounds import Bound, find_bound
from rsverify.bounds.model import value_of
from rsverify.errors import InputError, UndecidedError
from rsverify.planning import minimal_gap

VARIABLES = ("H", "S", "A", "K", "T", "beta", "delta", "gap")


class RegretBound:
    def __init__(self, given: str | Bound, delta: Fraction) -> None:
        if not isinstance(given, str | Bound):
            raise InputError(f"the bound is {given!r}; pass a formula like 'H*sqrt(S*A*T)' or a bound's id")
        if isinstance(given, str) and re.match(r"\s*[A-Za-z]\w+\.[a-z]", given):
            given = find_bound(given)
        self._delta, self._values = delta, dict[Case, float | None]()
        if isinstance(given, Bound):
            if (given.quantity, given.side) != ("regret", "upper"):
                raise InputError(f"{given.id} is not an upper bound on the regret of a run; pass one that is")
            self._source: Bound | None = given
            self.text, self.hides_constant, names = given.id, given.hides_constant, set(given.parameters)
        else:
            inside = re.fullmatch(r"\s*O\s*(\(.*\))\s*", given, re.DOTALL)
            self._source, self._formula = None, formula(inside[1] if inside else given, "bound", VARIABLES)
            self.text, self.hides_constant, names = given.strip(), bool(inside), set(self._formula.variables)
        self.uses_beta, self._uses_gap = "beta" in names, "gap" in names

    def at(self, case: Case) -> float | None:
        """None where the bound says nothing: there is no gap, or the source's hypotheses fail."""
        if case not in self._values:
            self._values[case] = self._computed(case)
        return self._values[case]

    def _computed(self, case: Case) -> float | None:
        gap = minimal_gap(case.mdp, case.beta).value if self._uses_gap else Ball(1)
        if gap is None:
            return None
        if self._source is not None:
            return self._printed(self._source, case, gap)
        number = mpmath_numbers(20 + guard_digits(case.beta, case.horizon))
        sizes = case.horizon, case.states, case.actions, case.episodes, case.episodes * case.horizon
        exact = *map(Fraction, sizes), case.beta, self._delta, Fraction(float(gap))
        value = self._formula.at(dict(zip(VARIABLES, map(number, exact), strict=True)))
        if value is None or not float(value) > 0:
            found = "has no real value" if value is None else f"is {float(value):.6g}"
            raise InputError(
                f"the bound {self.text} {found} on {case}; it must be positive, so mind abs(beta)"
            )
        return float(value)

    def _printed(self, bound: Bound, case: Case, gap: Number) -> float | None:
        sizes = {name: getattr(case, name) for name in ("horizon", "states", "actions", "episodes", "beta")}
        values = sizes | {"delta": self._delta, "gap": gap}
        with precision(128):
            try:
                if not all(value_of(hypothesis, values) for hypothesis in bound.hypotheses):
                    return None
            except UndecidedError:
                return None
            value = bound.at(**values)
            return float(value) if value < 10**300 else math.inf
