"""A form's value at a point, with Arb. It only steers the provers."""

from collections.abc import Callable
from typing import Any

from flint import arb

from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import Atom, Form
from rsverify.kernel.intervals import ball_power

_ZERO, _NAN = arb(0), arb("nan")
_VALUES: dict[str, Callable[..., Any]] = {
    **{"pi": arb.pi, "exp": arb.exp, "log": arb.log, "base": arb, "power": pow},
    **{"abs": abs, "sign": arb.sgn, "floor": arb.floor},
}


class Point(dict[Atom, Any]):
    """The values of variables, and of the atoms met so far. An undefined value is Arb's NaN."""

    def __missing__(self, part: Atom) -> Any:
        self[part] = _VALUES[part.kind](*map(self.value, part.arguments)) if part.kind in _VALUES else _NAN
        return self[part]

    def term_values(self, form: Form) -> list[Any]:
        values = []
        for monomial, c in form.terms.items():
            value = arb(c)
            for part, n in monomial:
                value *= self[part] if n == 1 else ball_power(self[part], n)
            values.append(value)
        return values

    def value(self, form: Form) -> Any:
        value = sum(self.term_values(form), _ZERO)
        return value if value.is_finite() else _NAN

    def meets(self, fact: Fact) -> bool:
        value = self.value(fact.form)
        return bool(value > 0 if fact.strict else value >= 0)

    def breaks(self, fact: Fact) -> bool:
        return self.meets(fact.negated())
