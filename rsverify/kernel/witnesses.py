"""Check that a statement is false at a point: by exact algebra where sides are equal, elsewhere by Arb."""

from collections.abc import Mapping

from flint import ctx

from rsverify.errors import UndefinedError
from rsverify.kernel import forms
from rsverify.kernel.facts import Fact, Literal, RejectedError, require, whole
from rsverify.kernel.forms import ONE, ZERO, Form, constant
from rsverify.kernel.intervals import Box
from rsverify.kernel.rules import BITS, MAX_BITS
from rsverify.kernel.statements import Reader, Values
from rsverify.terms.term import Term

MAX_RANGE = 100_000
_PIECEWISE = ("abs", "sign", "floor", "exists")
Tables = Mapping[tuple[str, tuple[Form, ...]], Form]
"""The values of functions at rational arguments. They are 0 everywhere else."""


def sign_of(number: Form) -> int:
    if number.rational is not None:
        return int(forms.sign(number).rational)
    for bits in (BITS, 1024, MAX_BITS):
        with ctx.workprec(bits):
            side = Box().enclose(number)
        if side.low > 0 or side.high < 0:
            return 1 if side.low > 0 else -1
        if forms.is_zero(number):
            return 0
    raise RejectedError("two numbers cannot be told apart")


def _settled(number: Form) -> Form:
    """The same number with no piecewise atom in it."""
    while part := next((a for a in number.all_atoms if a.kind in _PIECEWISE), None):
        if part.kind == "exists":
            base, exponent = map(sign_of, part.arguments)
            is_whole = base >= 0 or not sign_of(_settled(whole(part.arguments[1]).form))
            value = constant(int(is_whole and (base != 0 or exponent >= 0)))
        elif part.kind == "floor":
            with ctx.workprec(MAX_BITS):
                top = Box().enclose(part.argument).high
                require(abs(top) < 2**4000, "a number is too large to round")
                value = constant(top.floor().fmpq())
            value -= int(sign_of(part.argument - value) < 0)
            require(sign_of(part.argument - value) >= 0, "a number cannot be rounded")
        else:
            value = (part.argument if part.kind == "abs" else ONE) * sign_of(part.argument)
        number = forms.replace(number, {part: value})
    return number


class _Evaluator(Reader):
    """Reads closed terms, and raises UndefinedError at the first part that has no value."""

    def __init__(self, values: Values, tables: Tables) -> None:
        super().__init__(values)
        self.tables = tables

    def need(self, literal: Literal, part: Term) -> None:
        assert isinstance(literal, Fact)
        if not self.holds(literal):
            raise UndefinedError("a part has no value")

    def holds(self, fact: Fact) -> bool:
        return sign_of(_settled(fact.form)) >= fact.strict

    def read(self, term: Term) -> Form:
        if term.op == "call":
            arguments = tuple(map(self.form, term.args[1:]))
            require(all(u.rational is not None for u in arguments), "a function is called at an irrational")
            return self.tables.get((term.args[0], arguments), ZERO)
        if not term.binds:
            return _settled(super().read(term))
        values = [inner.form(term.args[1]) for inner in self.steps(term)]
        if term.op == "sum":
            return forms.total(values)
        # A long product of sums is kept as it stands, for Arb, and not multiplied out.
        is_long = sum(len(u.terms) > 1 for u in values) > 6
        return forms.product(
            forms.atom("power", u, ONE).form if is_long and len(u.terms) > 1 else u for u in values
        )

    def steps(self, term: Term) -> list["_Evaluator"]:
        low, high = map(self.form, term.args[2:])
        first, last = (int(_settled(u).rational) for u in (-forms.floor(-low), forms.floor(high)))
        require(last - first < MAX_RANGE, f"a range is past the limit of {MAX_RANGE:,} terms")
        name = term.args[0].args[0]
        return [_Evaluator({**self.values, name: constant(i)}, self.tables) for i in range(first, last + 1)]

    def is_true(self, proposition: Term) -> bool:
        op, args = proposition.op, proposition.args
        if op == "and":
            return all(map(self.is_true, args))
        if op == "implies":
            try:
                is_supposed = self.is_true(args[0])
            except UndefinedError:
                return True
            return not is_supposed or self.is_true(args[1])
        if op == "if":
            return self.is_true(args[1] if self.is_true(args[0]) else args[2])
        if op == "each":
            return all(inner.is_true(args[1]) for inner in self.steps(proposition))
        return all(map(self.holds, self.facts(proposition)))


def is_false_at(
    statement: Term, values: Mapping[str, Term], tables: Mapping[tuple[str, tuple[Term, ...]], Term]
) -> bool:
    """Raises UndefinedError if the hypotheses hold and a conclusion has no value."""
    entries = [*values.values(), *tables.values(), *(x for _, arguments in tables for x in arguments)]
    require(statement.variables <= values.keys(), "the witness leaves a variable without a value")
    require(not any(entry.variables for entry in entries), "a value of the witness holds a variable")
    read = _Evaluator({}, {}).form
    known = {(name, tuple(map(read, arguments))): read(value) for (name, arguments), value in tables.items()}
    return not _Evaluator({name: read(value) for name, value in values.items()}, known).is_true(statement)
