"""Comparisons and symbols that must stay apart, and hypotheses that say more than they show."""

import pytest

from rsverify.claims import prove
from rsverify.errors import InputError
from rsverify.terms import parse_statement


def read(statement, *given):
    return parse_statement(statement, given).statement


@pytest.mark.parametrize(
    "gap",
    [
        *("$ $", "$$", r"\) \(", r"\] \[", "&", "&&", r"\quad", r"\end{equation} \begin{equation}"),
        *(r"\\", r"\\*", r"\\[2pt]", r"\\ [-0.5 em]", r"\\*[1ex]", r"\\[2\jot]", r"\\ &"),
    ],
)
def test_a_wide_gap_parts_two_comparisons_and_is_refused_before_a_sign(gap):
    assert read(rf"x &\ge 1 {gap} y &\ge 0") is read("x >= 1, y >= 0")
    assert read(rf"x &\le 2 {gap} &\le 3") is read("x <= 2 <= 3")
    with pytest.raises(InputError, match="parts two comparisons"):
        read(rf"x \ge 1 {gap} -y &\ge 0")


@pytest.mark.parametrize("gap", [r"\;", r"\,", r"\:", "\\ ", "~", "$", r"\text{ }", "\n"])
@pytest.mark.parametrize("second", [r"y \ge 0", r"-1 \le y \le 1", r"y_1, z \ge 0", r"|y| \le 1"])
def test_a_lesser_gap_between_comparisons_is_refused(gap, second):
    with pytest.raises(InputError, match="parts two comparisons"):
        read("y > 0", rf"x \ge 1 {gap} {second}")


@pytest.mark.parametrize(
    ("written", "plain"),
    [
        (r"x &\le a \\ &\quad + b \\[2pt] &\le c", "x <= a + b <= c"),
        (r"a \\ - b &\le c", "a - b <= c"),
        (r"x \;\le\; a \;+\; b \;\le\; c", "x <= a + b <= c"),
        (r"2\,x \le (a\,b) \le 3\,c\,d", "2*x <= (a*b) <= 3*c*d"),
        (r"x \ge 1, \quad -1 \le y", "x >= 1, -1 <= y"),
        (r"$x \ge 1$ and $-1 \le y$", "x >= 1, -1 <= y"),
        (r"\begin{aligned}[t] x &\le 1 \end{aligned}", "x <= 1"),
        (r"x \le 1 \\ [a + b] c \le 2", "x <= 1, (a + b)*c <= 2"),
        (r"\bar{x} + \mathrm{e} \le \overline{x} + e + \mathit{y} y", "xbar + e <= xbar + e + y*y"),
    ],
)
def test_what_has_one_meaning_is_read_so(written, plain):
    assert read(written) is read(plain)


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["y >= 0", "x >= 1\n-1 <= y"], "parts two comparisons"),
        ([r"x &\ge 2 \\ -y \\ &\ge 1"], "parts two comparisons"),
        ([r"a &\le b & c &\le d \\ &\le x & &\le y"], "which column"),
        ([r"a &\le b, & c &\le d \\ &\le x"], "which column"),
        ([r"a \\ b \ge 0"], "a list or a product"),
        ([r"\log(a \quad b) \ge 0"], "a list or a product"),
        ([r"x \le 2 \\[a] \le 3"], "for a length"),
        ([r"\varpi > 3"], r"the number \\pi"),
        ([r"\hat{\phi} = \hat\varphi"], "one variable"),
        ([r"\mathsf{H} = H"], "one variable"),
        ([r"\mathsf{E} = E"], "one variable"),
        ([r"\mathrm{H}_1 = \mathsf{H_1}"], "one variable"),
        ([r"\hat{x} = \mathit{xhat}"], "one variable"),
        ([r"\epsilon > 0", r"\varepsilon > 0"], "one variable"),
    ],
)
def test_what_would_fuse_is_refused_with_its_cause(texts, message):
    with pytest.raises(InputError, match=message):
        read(*texts)


@pytest.mark.parametrize(
    ("statement", "given", "part"),
    [
        (r"x \ge 0", r"\sqrt[3]{x} \le 1", "x^(1/3)"),
        ("p > 0", "0 <= p <= 1, -p*log(p) <= 1", "log(p)"),
        ("x >= 0", "sqrt(x) <= 2, sqrt(x) <= y", "sqrt(x)"),
        ("x^2 > 0", "1/x <= 1", "1/x"),
        ("a(i) >= 0 for i=1..n", "sqrt(a(i)) <= 1 for i=1..n", "sqrt(a(i))"),
        ("p <= 1", "-p*log(p) <= 1, 0 < p <= 1", None),
        ("x > 0", "log(y) <= 1, y >= 1/x, x > 0", None),
        ("y >= 0", "y >= sqrt(1 + x^2)/2", None),
        ("a(i) >= 0 for i=1..n", "a(i) >= 1/i for i=1..n", None),
    ],
)
def test_a_hypothesis_that_narrows_the_domain_gets_a_note(statement, given, part):
    result = prove(statement, given=given)
    notes = [note for note in result.evidence.notes if "leaves out" in note]
    assert result.verdict == "proved"
    assert [f"value for {part}." in note for note in notes] == [True] * bool(part)
