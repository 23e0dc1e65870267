"""Tell an accepted proof in words, leaving out the routine steps."""

from collections.abc import Iterator, Sequence
from typing import Any

from rsverify.kernel.certificates import Checked, Step
from rsverify.kernel.facts import Fact
from rsverify.kernel.forms import BINDERS, Atom, Exponent, Form, Monomial, exp, total
from rsverify.kernel.rules import law
from rsverify.terms import text
from rsverify.terms.term import REALS

_MOST_LINES = 60
_TANGENT = law("exp(x) >= 1 + x")


def narrated(checked: Checked) -> tuple[str, ...]:
    lines: list[str] = []
    for goal, place in checked.proofs:
        if goal.source.op not in REALS and goal.source.op != "defined":
            reasons = dict.fromkeys(filter(None, map(_reason, _steps_behind(checked, place))))
            lines.append(f"{text(goal.source)}{':' if reasons else ': by routine steps.'}")
            lines += [f"  {reason}" for reason in reasons]
    lines = list(dict.fromkeys(lines)) or [
        "Both sides reduce to the same form, or to numbers that compare so."
    ]
    return (*lines[:_MOST_LINES], *["..."] * (len(lines) > _MOST_LINES))


def _steps_behind(checked: Checked, place: int) -> list[Step]:
    needed: set[frozenset] = {checked.steps[place].clause}
    found = []
    for step in reversed(checked.steps[: place + 1]):
        if step.clause in needed:
            found.append(step)
            needed.update(_clauses(step.arguments))
    return found


def _clauses(arguments: Any) -> Iterator[frozenset]:
    if isinstance(arguments, frozenset):
        yield arguments
    elif type(arguments) in (list, tuple):
        for item in arguments:
            yield from _clauses(item)


def _reason(step: Step) -> str:
    arguments = step.arguments
    if step.rule == "mean_value":
        form, x, low, high, _ = arguments
        return (
            f"{written(form)} rises with {x.name} from {written(low)} to {written(high)}, by its derivative"
        )
    if step.rule == "taylor":
        return f"{written(arguments[0])} > 0, by Taylor bounds on intervals"
    if step.rule == "instance" and arguments[0] == _TANGENT:
        exponent = arguments[1][0][1]
        return f"{written(exp(exponent))} >= {written(1 + exponent)}, since exp(u) >= 1 + u"
    if step.rule == "combination":
        return "; ".join(filter(None, map(_signed_product, arguments[0])))
    if step.rule == "termwise":
        return f"the sum of {written(arguments[0])} has no negative term"
    if step.rule == "peel":
        kind, *_, last, _ = arguments
        piece = "term of a sum" if kind == "sum" else "factor of a product"
        return f"the {'last' if last else 'first'} {piece} comes off"
    if step.rule == "definition" and arguments[0] == "next power":
        return "x^(n + 1) = x*x^n"
    if step.rule == "induction":
        _, measure, parts, chosen = arguments
        claim = parts[chosen][0][-1].negated()
        return f"{written(claim)}, by induction on {written(measure)}"
    return "in the limit, by expansion" if step.rule == "large" else ""


def _signed_product(factors: Sequence[tuple[Fact, int]]) -> str:
    """Only a factorisation or a square is worth telling. A product of two is most often a mere scaling."""
    varying = [(fact.form, n) for fact, n in factors if fact.form.rational is None]
    if len(varying) < 3 and not any(n % 2 == 0 and len(form.terms) > 1 for form, n in varying):
        return ""
    powers = (f"({written(form)})" + (f"^{n}" if n != 1 else "") for form, n in varying)
    return f"{'*'.join(powers)} >= 0, by the sign of each factor"


def written(value: Form | Fact) -> str:
    if isinstance(value, Fact):
        return f"{written(value.form)} {'>' if value.strict else '>='} 0"
    terms = sorted(value.ordered, key=lambda item: item[1] < 0)
    joined = "".join((" - " if c < 0 else " + ") + _term(monomial, abs(c)) for monomial, c in terms)
    return "0" if not value else joined[3:] if joined[1] == "+" else f"-{joined[3:]}"


def _term(monomial: Monomial, c: Any) -> str:
    exponent = total(part.argument * n for part, n in monomial if part.kind == "exp")
    others = [(part, n) for part, n in monomial if part.kind != "exp"]
    top = [str(c.p)] * (c.p != 1) + [_factor(part, n) for part, n in others if n > 0]
    top += [f"exp({written(exponent)})"] if exponent else []
    bottom = [str(c.q)] * (c.q != 1) + [_factor(part, -n) for part, n in others if n < 0]
    divisor = "*".join(bottom) if len(bottom) == 1 else f"({'*'.join(bottom)})"
    return ("*".join(top) or "1") + (f"/{divisor}" if bottom else "")


def _factor(part: Atom, n: Exponent) -> str:
    if part.kind in BINDERS:
        term, index, low, high = part.opened()
        body = f"{part.kind}({written(term)}, {index.name}={written(low)}..{written(high)})"
    elif part.arguments:
        name = "" if part.kind == "base" else part.name or part.kind
        body = f"{name}({', '.join(map(written, part.arguments))})"
    else:
        body = part.name or part.kind
    if 2 * n == 1:
        return f"sqrt{body}" if part.kind == "base" else f"sqrt({body})"
    return body if n == 1 else f"{body}^{n}" if isinstance(n, int) else f"{body}^({n})"
