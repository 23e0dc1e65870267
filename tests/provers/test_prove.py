import json
from fractions import Fraction

import pytest

from rsverify.claims import prove
from rsverify.errors import InputError, LimitError, UndefinedError


@pytest.mark.parametrize(
    ("text", "given"),
    [
        ("(x+1)^2 == x**2 + 2*x + 1", ""),
        ("log(x*y) = log(x) + log(y)", "x > 0 and y > 0"),
        ("exp(x) > 1 + x", "x != 0"),
        ("x/(1+x) < log(1+x) < x", "x > 0"),
        ("2.718 < e < 2.719", ""),
        ("e^pi > pi^e", ""),
        ("2^3^2 == 512, -2^2 == -4, 2^-1 == 1/2, 8/4/2 == 1, 0^0 == 1", ""),
        ("0.1 + 0.2 == 0.3", ""),
        ("||x| - |y|| <= abs(x - y)", ""),
        ("min(x, y) + max(x, y) == x + y", ""),
        ("min(x, y, z) <= (x + y + z)/3", ""),
        ("log2(8) == 3, log10(100) == 2, log(9, 3) == 2, log1p(expm1(x)) == x", ""),
        ("cosh(x)^2 - sinh(x)^2 == 1", ""),
        ("x*sign(x) == abs(x)", ""),
        ("n^2 >= n", "n integer"),
        ("n >= 1", "n > 0, integer(n)"),
        ("β^2 ≥ 0", ""),
        ("lambda*gamma >= 0", "lambda >= 0; gamma >= 0"),
        ("x > 1", "log(x) > 0"),
        ("abs(exp(b*x)-exp(b*y)) <= abs(b)*exp(abs(b)*H)*abs(x-y)", "0 <= x <= H, 0 <= y <= H"),
    ],
)
def test_true_statements_are_proved(text, given):
    assert prove(text, given=given).verdict == "proved"


@pytest.mark.parametrize(
    ("text", "given", "only_failure"),
    [
        ("exp(x) > 1 + x", "", {"x": 0}),
        ("x - 1 > log(x)", "x > 0", {"x": 1}),
        ("0 <= x^2 < 1", "0 <= x <= 1", {"x": 1}),
        ("(7*x - 22)^2 > 0", "", {"x": Fraction(22, 7)}),
        ("2^n >= n^2", "n >= 0, n integer", {"n": 3}),
        ("x*y < 1/4", "x + y == 1", {"x": Fraction(1, 2), "y": Fraction(1, 2)}),
        ("1/3 == 0.3333333333333333", "", {}),
    ],
)
def test_a_failure_at_a_single_point_is_found(text, given, only_failure):
    result = prove(text, given=given)
    assert (result.verdict, result.counterexample) == ("refuted", only_failure)


@pytest.mark.parametrize(
    ("text", "given", "low", "high"),
    [
        ("exp(x) >= 1 + x + 1e-30*sqrt(x)", "x >= 0", 0, Fraction(2, 10**20)),
        ("log(x) <= 1000", "x > 0", 10**434, None),
        ("log(x) >= -500", "x > (t-1)^2", 0, Fraction(1, 10**217)),
        ("(x - 1234.5678)^2 >= 1e-12", "", Fraction("1234.567799"), Fraction("1234.567801")),
        ("x < exp(299)", "log(x) < 300", 7 * 10**129, 2 * 10**130),
    ],
    ids=["tiny", "huge", "tiny at one value of another variable", "narrow", "behind a logarithm"],
)
def test_a_failure_at_an_extreme_scale_is_found(text, given, low, high):
    x = prove(text, given=given).counterexample["x"]
    assert x > low
    assert high is None or x < high


def test_a_chain_names_the_link_that_fails():
    case = prove("0 <= x^2 < 1", given="0 <= x <= 1").evidence.case
    assert (case.label, case.left, case.right) == ("x^2 < 1", "1", "1")


def test_a_variable_is_real_unless_declared_whole():
    assert 0 < prove("n^2 >= n").counterexample["n"] < 1
    assert prove("n^2 >= n", integers=["n"]).verdict == "proved"


@pytest.mark.parametrize(
    ("text", "given", "message"),
    [
        ("log(x) <= x", "x >= 0", "log(x) has no real value at x = 0"),
        ("x/x == 1", "", "x/x has no real value at x = 0"),
        ("0*log(x) == 0", "x >= 0", "log(x) has no real value at x = 0"),
        ("sqrt(x)^2 == x", "", "sqrt(x) has no real value at x = -"),
        ("1/(7*x - 22)^2 > 0", "", "has no real value at x = 22/7"),
        ("x^y >= 0", "x >= 0", "x^y has no real value at x = 0, y = -"),
        ("log(-1) <= x", "", "log(-1) has no real value"),
    ],
)
def test_an_undefined_statement_says_where(text, given, message):
    with pytest.raises(UndefinedError) as raised:
        prove(text, given=given)
    assert message in str(raised.value)


def test_a_pole_at_an_irrational_point_prevents_a_proof_and_is_named():
    result = prove("1/(x^2 - 2)^2 > 0", seconds="1/2")
    assert result.verdict == "undecided"
    assert "may have no value" in result.evidence.summary


@pytest.mark.parametrize("given", ["x > 1, x < 0", "1 < 0", "exp(x) < x", "0 < x < 1, x integer"])
def test_contradictory_hypotheses_prove_nothing(given):
    result = prove("x > 5", given=given)
    assert result.verdict == "undecided"
    assert "vacuous" in result.evidence.summary


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("2x >= x", 2, "write a product with *"),
        ("log(1+x >= 0", 9, "expected ')'"),
        ("x + <= 1", 5, "expected a number"),
        ("x + 1", 6, "expected a comparison"),
        ("x <= 1)", 7, "found ')'"),
        ("1 <= sqr(x)", 6, "did you mean sqrt?"),
        ("log x <= 1", 5, "needs brackets"),
        ("exp(x, 2) > 0", 1, "takes one argument"),
        ("x < inf", 5, "not a real number"),
        ("x.real > 0", 2, "found '.'"),
        ("", 1, "the text ends"),
    ],
)
def test_a_syntax_error_points_at_its_place(text, place, message):
    with pytest.raises(InputError) as raised:
        prove(text)
    problem, shown, pointer = str(raised.value).split("\n")
    assert message in problem
    assert problem.endswith(f"at character {place}:")
    assert (shown, pointer) == (f"  {text}", " " * (place + 1) + "^")


def test_the_text_is_never_executed(tmp_path):
    with pytest.raises(InputError, match="not a function"):
        prove(f"open({str(tmp_path / 'made')!r}, 'w') > 0")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "text",
    [
        "9**9**9**9 > 0",
        "x < 2^-(9^9)",
        "exp(exp(exp(100))) > x",
        "(" * 10_000 + "x" + ")" * 10_000 + " > 0",
        "(" * 1000 + "x" + ")" * 1000 + " > 0",
        "-" * 1000 + "x > 0",
        "x^" * 1000 + "x > 0",
        "1e999999999 > x",
        " + ".join(f"x{index}" for index in range(100)) + " > 0",
    ],
    ids=lambda text: f"{text[:12]} ({len(text)})",
)
def test_monstrous_input_is_refused(text):
    with pytest.raises(LimitError, match="limit"):
        prove(text)
    with pytest.raises(LimitError, match="limit"):
        prove("x > 0", given=text)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"integers": "m"}, "'m' is declared an integer, but the variables are x"),
        ({"given": [True]}, "pass it as text"),
        ({"seconds": 0}, "positive number of seconds"),
        ({"seconds": 10**6}, "past the limit"),
        ({"seed": -1}, "at least 0"),
    ],
)
def test_bad_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        prove("x > 0", **options)


@pytest.mark.parametrize(
    ("arguments", "code", "verdict", "counterexample"),
    [
        (["log(1+x) >= x/2", "--given", "x >= 0, x <= 1"], 0, "proved", None),
        (["-log(x) >= 1 - x", "--given", "-x < 0"], 0, "proved", None),
        (["n*m >= 1", "--given", "n > 0", "--given", "m > 0", "--integer", "n,m"], 0, "proved", None),
        (["(3*x - 1)^2 > 0"], 1, "refuted", {"x": "1/3"}),
        (["x^2 != 2", "--seconds", "0.2"], 3, "undecided", None),
    ],
)
def test_the_command_gives_exit_codes_and_json(cli, arguments, code, verdict, counterexample):
    run = cli("prove", *arguments, "--json")
    document = json.loads(run.stdout)
    assert (run.exit_code, document["verdict"], document["counterexample"]) == (code, verdict, counterexample)
    assert document["evidence"]["summary"]


def test_the_command_prints_the_proof_or_the_counterexample(cli):
    assert "the mean value theorem" in cli("prove", "log(1+x) >= x - x^2/2", "--given", "x >= 0").stdout
    assert "x = 1/3" in cli("prove", "(3*x - 1)^2 > 0").stdout


@pytest.mark.parametrize("text", ["2x > 0", "log(x) < x", "9**9**9**9 > 0"])
def test_the_command_reports_bad_input_on_standard_error(cli, text):
    run = cli("prove", text, "--json")
    assert (run.exit_code, run.stdout) == (2, "")
    assert run.stderr.startswith("Error: ")
