"""Text that a mathematician would read otherwise than a grammar does."""

import re

import pytest

from rsverify.claims import prove
from rsverify.errors import InputError
from rsverify.terms import parse_statement

LAWS = "X, Y random, P distribution"


def reading(statement, given="", let=""):
    return parse_statement(statement, [given], let=[let])


@pytest.mark.parametrize(
    ("texts", "message", "pointed"),
    [
        ([r"x \le x^2 \quad \text{for } 0 \le x \le 1"], "real or whole", "0 "),
        ([r"e^x \le 1 \quad \forall 0 \le x \le 1/2"], "real or whole", "0 "),
        ([r"f(x) \le 0 \quad \forall 0 \le x \le 1", "f sequence"], "real or whole", r"0 \le x"),
        ([r"a_h \le 0 \text{ for } h = H, \dots, 1"], "run upwards", "h ="),
        (["d(1) <= 0", "d(h) <= d(h+1) for h=H-1..0"], "run upwards", "h="),
        (["sum(i, i=n..1) == 0"], "run upwards", "i="),
        (["k > 0", "k in 5..2"], "run upwards", "5"),
        ([r"\mathbb{E}_{x \sim P}[x^2] \le 1", LAWS], "not random", "x "),
        ([r"\mathbb{E}_{X \sim P}[X] = \mathbb{E}_{Y \sim P}[Y]", LAWS], "one name", "Y "),
        ([r"\mathbb{E}(X - \mathbb{E}[X])^2 \le 0", LAWS], "inside the mean", "^"),
        ([r"\mathbb{E}[X - Y]^2 \le 0", LAWS], "inside the mean", "^"),
        ([r"\mathbb{E}(X)^2 \le 0", LAWS], "inside the mean", "^"),
        (["E(X - E[X])^2 <= 0", LAWS], "inside the mean", "^"),
        ([r"f(x+y) = f(x+1) + f(y-1) \quad"], "function or a product", "f(x+y"),
        ([r"\Gamma(n+1) \le \Gamma(n+2)"], "function or a product", r"\Gamma"),
        ([r"\sqrt{n} \le \mathcal{O}(n \log n)"], "function or a product", r"\mathcal"),
        ([r"\operatorname{erf}(x+1) \le 1"], "function or a product", r"\operatorname"),
        *(
            ([rf"1 + {text} \ge 0"], "function or a product", pointed)
            for text, pointed in [
                *((f"f{rest}", "f") for rest in ("^2(x+y)", "^{-1}(x+y)", "[x+y]", r"\{x+y\}", "^2[x+y]")),
                (r"f\left[x+y\right]", "f"),
                ("{f}(x+y)", "f"),
                ("f(x+y) - f^2(x-y)", "f(x+y"),
                ("x f^n(x) + f", "f^n"),
                ("V_{h+1}(s)", "V"),
                ("V_{h+1}^2(s+1)", "V"),
                ("V_h^k(s, a)", "V"),
                ("a[i] - a", "a["),
            ]
        ),
        (["f[x+y] >= 0"], "write a product with *", "["),
        ([r"\sum_{i=1}^n x_i \ge 0", r"x_i \ge 0"], "outside its range", "x_i"),
        (["c > 0", "a(i) >= 0, c > 0, b(i) <= c for i=1..n"], "outside its range", "i) >="),
        (["i <= n, i >= 1 for i=1..n"], "outside its range", "i <="),
        (["sum(X_i, i=1..n) > 0", LAWS], "depends on the outcome", "X_i"),
        ([r"\sum_{i=1}^N P_i \le 1", LAWS], "depends on the outcome", "P_i"),
        (["sum(x_ij, i=1..n) == n*x_ij"], "one name", "x_ij"),
        (["sum(a_idx, idx=1..n) > 0"], "one name", "a_idx"),
        (["sum(sum(x_i_j, j=1..n), i=1..n) > 0"], "one name", "x_i_j"),
        ([r"x^2 \le x, \quad x \in [0,1]"], "second conclusion", r"x \in"),
        (["g(y) == y^2", "", "c = x, g(x) = c*x"], "is a parameter", "c*"),
        (["g(y) == y^2", "", "f(y) = x*y, g(x) = f(x)"], "is a parameter", "f(x)"),
    ],
)
def test_text_with_two_meanings_is_refused_with_its_place(texts, message, pointed):
    with pytest.raises(InputError, match=re.escape(message)) as raised:
        reading(*texts)
    _, shown, pointer = str(raised.value).split("\n")
    assert shown[len(pointer) - 1 :].startswith(pointed)


@pytest.mark.parametrize(
    ("texts", "plain"),
    [
        (["d(n) <= 0", "d_i <= d_(i-1) for i=1..n"], ["d(n) <= 0", "d(i) <= d(i-1) for i=1..n"]),
        (["n > 0", "a(i) in [0,1] for i=1..n"], ["n > 0", "0 <= a(i) <= 1 for i=1..n"]),
        (["TV(P,Q) < 1", "P, Q distributions", "D = KL(P,Q)"], ["TV(P,Q) < 1", "P, Q distributions"]),
        (["D > 0", "P, Q distributions", "D = KL(P,Q)"], ["KL(P,Q) > 0", "P, Q distributions"]),
        (["k > 0", "k in 1..n"], ["k > 0", "1 <= k <= n, k, n integers"]),
        ([r"x^2(1-x) \le c[1-y] + 2^n(m+1)", "c > 0"], ["x^2*(1-x) <= c*(1-y) + 2^n*(m+1)", "c > 0"]),
        ([r"e^x(1+y) \le \frac{a}{b}(x+1) + \sqrt{c}(y+1)"], ["e^x*(1+y) <= a/b*(x+1) + sqrt(c)*(y+1)"]),
        ([r"a_{n+1}(1 - a_{n+1}) \le \log^2(x+y)"], ["a(n+1)*(1 - a(n+1)) <= log(x+y)^2", "a sequence"]),
        ([r"c(x + 1) \ge 0", "c > 0"], ["c*(x + 1) >= 0", "c > 0"]),
        ([r"(\mathbb{E}[X - Y])^2 \ge 0", LAWS], ["E[X - Y]^2 >= 0", LAWS]),
        ([r"\sum_{i=-n}^0 c_{\min} \ge 0"], ["sum(c_min, i=-n..0) >= 0"]),
    ],
)
def test_text_with_one_meaning_is_read_so(texts, plain):
    assert reading(*texts).statement is reading(*plain).statement


@pytest.mark.parametrize(
    ("note", "doubtful", "clear"),
    [
        ("Y is a constant", ["E[X*Y] == E[X]*E[Y]", "X random"], ["E[X*Y] == E[X]*E[Y]", LAWS]),
        ("t is a real number", ["a(t) <= 1", "a sequence"], ["a(t) <= 1", "a sequence, t integer"]),
        ("read as a conclusion", ["x^2 <= x, 0 <= x <= 1"], ["0 <= x <= 1"]),
        ("read as a power", [r"\sum_{i=1}^t \alpha_t^i = 1"], [r"\sum_{i=1}^t \alpha_i^2 q^i = 1"]),
        ("runs upwards", ["sum(h, h=H..2) > 0"], ["sum(h, h=2..H) > 0"]),
        ("runs upwards", ["sum(i, i=m..n) > 0"], ["sum(i, i=m..n) > 0", "m <= n + 1"]),
        ("separate conditions", ["x > 0", "0 < x, y < 1"], ["x > 0", "x in m..n"]),
    ],
)
def test_a_doubtful_reading_gets_a_note(note, doubtful, clear):
    assert note in " ".join(reading(*doubtful).notes)
    assert note not in " ".join(reading(*clear).notes)


@pytest.mark.parametrize(("last", "given"), [("k", "H > k"), ("k", "H >= k"), ("2", "H >= 3")])
def test_a_range_that_the_hypotheses_turn_backwards_is_refused(last, given):
    with pytest.raises(InputError, match=re.escape(f"write {last}..H")):
        prove(rf"a_h \le 0 \text{{ for }} h = H, \dots, {last}", given=given)


@pytest.mark.parametrize(
    ("statement", "given", "message"),
    [
        ("sum(h, h=H..k) == 0", "", "looks as if it runs down"),
        ("d(1) <= 0", "d(h) <= d(h+1) for h=H-1..k+1", "looks as if it runs down"),
        ("sum(i, i=n..k) == 0", "k <= m - 1, m <= n", "never above"),
        ("sum(i, i=n..k) == 0", "k in 1..n", "never above"),
        ("sum(i, i=n..k) <= n for k=1..n", "", "never above"),
        ("sum(sum(i, i=n..k), k=1..n) <= n", "", "never above"),
        ("sum(i, i=2*n..n) == 0", "n >= 1", "never above"),
    ],
)
def test_a_range_that_runs_down_is_refused_however_that_shows(statement, given, message):
    with pytest.raises(InputError, match=message):
        prove(statement, given=given)


@pytest.mark.parametrize(
    "texts",
    [
        ["sum(h, h=H..k) >= 0", "H <= k"],
        ["sum(sum(i, i=k+1..n), k=1..n) >= 0"],
        ["sum(sum(i, i=H..k), k=H..n) >= 0", "H <= m, m <= n"],
        ["sum(i, i=n..n) == n"],
    ],
)
def test_a_range_that_is_known_to_run_up_gets_no_note(texts):
    assert not reading(*texts).notes
