"""True statements of every kind, each beside a false twin that differs from it in one place."""

from functools import cache

from rsverify.terms import Term, number, variable
from tests.provers.counting import decided, statement

# The statement, its hypotheses, and the change that makes it false.
_TEXTS = [
    ("exp(x) >= 1 + x", "", ">= => >"),
    ("log(x) <= x - 1", "x > 0", "<= => <"),
    ("x + 1/x >= 2", "x > 0", "x > 0 => x != 0"),
    ("x + y >= 2*sqrt(x*y)", "x >= 0, y >= 0", "2* => 3*"),
    ("x^2 + y^2 >= 2*x*y", "", ">= => >"),
    ("sqrt(x^2) == x", "x >= 0", "x >= 0 => x >= -1"),
    ("x/x == 1", "x > 0", "x > 0 => x >= 0"),
    ("exp(log(x)) == x", "x > 0", "x > 0 => x != 0"),
    ("abs(x) >= x", "", ">= => =="),
    ("max(x, y) >= (x + y)/2", "", "max => min"),
    ("sign(x)*x >= 0", "", ">= => >"),
    ("floor(x) > x - 1", "", "x - 1 => x - 1/2"),
    ("ceil(x) >= 1", "x > 0", "ceil => floor"),
    ("n^2 >= n", "n integer", "n integer => n > 0"),
    ("n >= 1", "n > 0, n integer", "n > 0 => n >= 0"),
    ("x^y > 0", "x > 0", "x > 0 => x >= 0, y >= 0"),
    ("x^y >= 0", "x >= 0, y >= 0", ", y >= 0 => , y >= -1"),
    ("log(1 + x) >= x/(1 + x)", "x >= 0", "x >= 0 => x >= -1"),
    ("exp(x) <= 1 + 2*x", "0 <= x <= 1/2", "1/2 => 2"),
    ("exp(x) >= 1 + x + x^2/2", "x >= 0", "x >= 0 => x >= -1"),
    ("exp(x) > 5*x/2", "0 <= x <= 2", "5*x => 6*x"),
    ("x*log(x) >= x - 1", "x > 0", "x > 0 => x >= 0"),
    ("tanh(x) < 1", "", "< 1 => < 1/2"),
    ("x >= y", "x/b >= y/b, b > 0", "b > 0 => b != 0"),
    ("pi > 3", "", "3 => 4"),
    ("x*y == 1", "x == 1/y", "x == => x >="),
]
_X, _N, _I, _T = map(variable, "xniT")
_ZERO, _ONE = number(0), number(1)
_F = Term("call", "f", _I)


def _twins(text, given, change):
    old, new = change.split(" => ")
    false = (text.replace(old, new), given) if old in text else (text, given.replace(old, new))
    return statement(text, given), statement(*false)


def _real(text):
    return next(part for part in statement(f"{text} == 0").parts() if part.op == "eq").args[0]


def _counted(conclusion, *hypotheses):
    return Term("implies", Term("and", Term("whole", _N), Term("le", _ONE, _N), *hypotheses), conclusion)


def _sum_at_least(least):
    terms_are_not_negative = Term("each", _I, Term("le", _ZERO, _F), _ONE, _N)
    return _counted(Term("le", least, Term("sum", _I, _F, _ONE, _N)), terms_are_not_negative)


def _rising_from(least):
    step = Term("implies", Term("le", _ONE, _I), Term("le", Term("call", "f", _real("i - 1")), _F))
    start = Term("implies", Term("le", _I, _ZERO), Term("le", _ONE, _F))
    return _counted(
        Term("le", number(least), Term("call", "f", _N)), Term("all", _I, Term("and", start, step))
    )


def _limit(text, target):
    return Term("tends", _T, _real(text), _real(target))


PAIRS = [
    *(_twins(*row) for row in _TEXTS),
    (_sum_at_least(_ZERO), _sum_at_least(_ONE)),
    (_rising_from(1), _rising_from(2)),
    tuple(_limit("T*(exp(x/T) - 1)", target) for target in ("x", "0")),
    tuple(Term("implies", Term(op, _ZERO, _X), _limit("x*T/(1 + x*T)", "1")) for op in ("lt", "le")),
    tuple(Term("eventually", _T, Term("lt", _real(left), _T)) for left in ("x*log(T)", "x*T")),
    tuple(
        Term("if", Term(op, _ZERO, _X), Term("lt", _ZERO, _X), Term("le", _X, _ZERO)) for op in ("lt", "le")
    ),
]


@cache
def proof(true):
    certificate = decided(true, search=False).certificate
    assert certificate, true
    return certificate
