"""A proof written as in a paper: one line after another, each with its reason."""

from dataclasses import dataclass

from rsverify.arithmetic import Number
from rsverify.claims.definition import Claim, Instance
from rsverify.claims.relations import Compared, Conjunction
from rsverify.errors import InputError

Reason = str | Claim | Instance
LINE = "line"


@dataclass(frozen=True, eq=False)
class Line(Compared):
    cites: tuple[Instance, ...] = ()


@dataclass(frozen=True, eq=False)
class Chain(Conjunction):
    """Every line so far. Each method adds one, which compares the last expression with a new one."""

    last: Number
    direction: int = 0

    def at_most(self, value: Number, by: Reason | list[Reason] = "") -> "Chain":
        return self._then("<=", value, by, 1)

    def less_than(self, value: Number, by: Reason | list[Reason] = "") -> "Chain":
        return self._then("<", value, by, 1)

    def at_least(self, value: Number, by: Reason | list[Reason] = "") -> "Chain":
        return self._then("<=", value, by, -1)

    def greater_than(self, value: Number, by: Reason | list[Reason] = "") -> "Chain":
        return self._then("<", value, by, -1)

    def equal(self, value: Number, by: Reason | list[Reason] = "") -> "Chain":
        return self._then("==", value, by, 0)

    def _then(self, operator: str, value: Number, by: Reason | list[Reason], direction: int) -> "Chain":
        place = f"{LINE} {len(self.parts) + 1}"
        if direction * self.direction < 0:
            raise InputError(f"{place} runs against the lines before it, so the chain would show nothing")
        given = by if isinstance(by, list | tuple) else [by]
        if not all(isinstance(reason, Reason) for reason in given):
            raise InputError(f"the reason for {place} must be text, a claim or claim.at(...)")
        reasons = [reason.at() if isinstance(reason, Claim) else reason for reason in given]
        words = " and ".join(filter(None, (x if isinstance(x, str) else x.claim.id for x in reasons)))
        left, right = (value, self.last) if direction < 0 else (self.last, value)
        cites = tuple(reason for reason in reasons if isinstance(reason, Instance))
        line = Line(left, operator, right, f"{place}, by {words}" if words else place, cites)
        return Chain((*self.parts, line), value, direction or self.direction)


def chain(first: Number) -> Chain:
    """Start a derivation, as in `chain(a).at_most(b, by=lemma).equal(c, "expanding")`. It claims each line.

    A reason is words for the reader, a claim, `claim.at(x=...)` with the values meant, or a list of these.
    """
    return Chain((), first)
