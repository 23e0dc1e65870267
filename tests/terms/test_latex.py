import random
import re

import pytest

from rsverify.errors import InputError, LimitError
from rsverify.terms import Term, latex, parse_statement, variable
from tests.provers import random_statements
from tests.terms.random_sums import expression

SPACE = "X, Y random, P, Q distributions"


def read(statement, *given, let=""):
    return parse_statement(statement, given, let=[let]).statement


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (r"\sum_{i=1}^{n} \frac{1}{\sqrt{i}} \le 2\sqrt{n}", "sum(1/sqrt(i), i=1..n) <= 2*sqrt(n)"),
        (r"$\frac12 xy \leq \tfrac{x^2}4 + \sqrt[3]{y}$.", "1/2*x*y <= x^2/4 + y^(1/3)"),
        (r"e^{|\beta| H} - 1 \geq |\beta|H", "exp(abs(beta)*H) - 1 >= abs(beta)*H"),
        (r"\left| 2 |x| - 1 \right| < \bigl\lvert x \bigr\rvert", "abs(2*abs(x) - 1) < abs(x)"),
        (r"sum(1/i, i=1..n) \le n", "sum(1/i, i=1..n) <= n"),
        (r"H(H+1) \ne \left(1 + \frac{1}{H}\right)^H", "H*(H+1) != (1 + 1/H)^H"),
        (r"\log\log T \le \log^2 T + \log_2(T) \ln x^2", "log(log(T)) <= log(T)^2 + log2(T)*log(x^2)"),
        (r"\min\{1, x\} = \exp\left\{-\lceil x \rceil\right\}", "min(1, x) == exp(-ceil(x))"),
        (r"\Delta_{\min} c_1 \le \hat{\mu} \varepsilon' \mathrm{gap}", "Delta_min*c_1 <= muhat*epsilon'*gap"),
        (r"\sum_{1 \le i \le n} a_i a_{i+1}^2 + a_0 > 0", "sum(a(i)*a(i+1)^2, i=1..n) + a(0) > 0"),
        (r"\sum_{i \in [n]} \prod^n_{j=i} (1 - a_j) > 0", "sum(prod(1 - a(j), j=i..n), i=1..n) > 0"),
        (r"a_i \ge 0, \quad \forall i \in \{1, 2, \ldots, n\}", "a(i) >= 0 for i=1..n"),
        (r"a_i \ge 0 \text{ for all } 1 \le i \le n", "a(i) >= 0 for i=1..n"),
        (r"x &\le y \\ &< z \\ u &> 0 \quad v > 0", "x <= y < z, u > 0, v > 0"),
        (r"\mathbb{E}_{X \sim P}[X(1-X)]^2 \le \operatorname{Var}_Q(X)", "E_P[X*(1-X)]^2 <= Var_Q[X]"),
        (r"D_{\mathrm{KL}}(P \,\|\, Q) \le \sum_x \frac{P(x)^2}{Q(x)}", "KL(P, Q) <= sum(P^2/Q)"),
        (r"\mathrm{kl}(p, q) \ge d_{\text{TV}}(P, Q)", "kl(p, q) >= TV(P, Q)"),
    ],
)
def test_latex_is_read_as_its_plain_text(written, plain):
    assert read(written, SPACE) is read(plain, SPACE, "a sequence")


def test_the_texts_of_one_statement_may_differ_in_kind():
    assert read(
        r"\sum_{t=1}^n u_t \le \alpha_n", "u_0 = 0", r"x \in (0, 1], k \in [n]", let=r"\alpha_t := 1/t"
    ) is read("sum(u(t), t=1..n) <= 1/n", "u sequence, u(0) == 0, 0 < x <= 1, k in 1..n")


@pytest.mark.parametrize(
    ("written", "message", "pointed"),
    [
        (r"1/2n \le 1", "below the slash", "n "),
        (r"\log 2T \le T", "argument of log", "T "),
        (r"\log T / T \le 1", "argument of log", "/"),
        (r"x^10 \ge 0", "first digit", "10"),
        (r"2\frac{1}{2} \ge x", "side by side", r"\frac"),
        (r"1e-3 \le x", "power of ten", "1e"),
        (r"f(x) \ge 0", "function or a product", "f("),
        (r"|2|x| - 1| \ge 0", "two ways", "|x"),
        (r"x^{(k)} \ge 0", "may be an index", "{(k"),
        (r"\sum_{i=1}^n a_i + b_i \ge 0", "outside this sum", r"\sum"),
        (r"\prod_{i=1}^n a_i x \ge 0", "under the product sign", "x "),
        (r"\sum_{i=1}^n a_{ij} \ge 0", "two indices", "ij"),
        (r"\sum_{i=1}^n e_i \ge 0", "cannot be a sequence", "e_i"),
        (r"\sum_{i=1}^\infty 2^{-i} \le 1", "infinite", r"\infty"),
        (r"\sum_i a_i \ge 0", "expected a range", "i "),
        (r"\max_i x \ge 0", "not supported", "_i"),
        (r"\int_0^1 x \ge 0", "not supported", r"\int"),
        (r"\sin x \le x", "not supported", r"\sin"),
        (r"x \ge 0 \text{ if } y", "not understood", r"\text"),
        (r"x \ge 0 where y", "word or a product", "where"),
        (r"\epsilon \le \varepsilon", "one variable", r"\var"),
        ("\frac{1}{2} < 1", "backslash was lost", "{1}"),
        (r"{a + b} c \ge 0", "braces are not printed", "{a"),
        (r"\frac{1}{x \ge 0", "expected '}'", r"\ge"),
    ],
)
def test_what_is_ambiguous_or_unsupported_is_refused_with_its_place(written, message, pointed):
    with pytest.raises(InputError, match=re.escape(message)) as raised:
        read(written)
    _, shown, pointer = str(raised.value).split("\n")
    assert shown[len(pointer) - 1 :].startswith(pointed)


def test_deep_nesting_is_refused():
    with pytest.raises(LimitError):
        read(r"\sqrt{" * 300 + "x" + "}" * 300 + " > 0")


def test_printed_latex_reads_back_as_the_same_term():
    names = ("x", "x_1", "beta'", "c_max", "gap", "a_star", "T_s", "n")
    for seed in range(80):
        generator = random.Random(seed)
        sums = f"{expression(generator, 3, names)[0]} <= a(k) for k=1..n"
        for written in (random_statements.statement(generator)[0], sums):
            conclusions = read(written, SPACE, "a sequence").args[1]
            assert read(latex(conclusions) + r"\,", "a, X, Y, P, Q sequences").args[1] is conclusions, written


def test_a_name_stays_text():
    written = latex(Term("call", r"\input{a}", variable("$x%}^"), variable("a_b_c")))
    assert re.fullmatch(r"(\\mathit\{([\w\[\]+]|\\_)*\}|_\{|, |\})*", written)
