import json
import subprocess
import sys

import mpmath
import pytest

SIZES = ["--beta", "1/100", "--horizon", 3, "--states", 3, "--actions", 2, "--delta", "0.1", "--gap", "0.01"]


def test_the_list_needs_no_values(cli):
    result = cli("bounds")
    assert result.exit_code == 0
    assert "cascaded.lemma-c.4" in result.stdout
    assert "rsverify explain" in result.stdout


def test_a_reading_states_its_caveats(cli):
    text = cli("bounds", "corollary-6.3.rsq2", *SIZES, "--beta", 1, "--episodes", 10).stdout
    assert "take it as 1" in text
    assert "Abs(beta) <= 1/H  (FAILS)" in text
    assert "exceeds KH" in text
    assert "rsverify explain cascaded.corollary-6.3" in text
    assert "FAIL" in cli("bounds", *SIZES, "--beta", 1).stdout


def test_json_holds_expressions_values_limits_and_steps(cli):
    document = json.loads(cli("bounds", *SIZES, "--episodes", "1e9", "--derive", "--json").stdout)
    bounds = {bound["id"]: bound for bound in document["bounds"]}
    assert bounds["tradeoff.lemma-1"]["value"] == "3000000000"
    theorem, corollary = bounds["tradeoff.theorem-2"], bounds["tradeoff.corollary-3"]
    assert float(theorem["limit"]["value"]) == pytest.approx(3 * float(corollary["value"]))
    assert r"\beta" in theorem["latex"]
    assert "Lemma 18" in theorem["derivation"]["steps"][2]["reason"]
    assert bounds["cascaded.lemma-c.4"]["missing"] == ["probability", "separation"]


def test_latex_and_derivations_are_printed(cli):
    text = cli("bounds", "cascaded.theorem-6.1", "--latex", "--derive").stdout
    assert r"\Delta_{min}" in text
    assert "Solve this quadratic" in text


def test_an_undefined_value_is_said_to_be_so(cli):
    assert "no real value" in cli("bounds", "lemma-6.5", *SIZES, "--episodes", 1).stdout


def test_the_plot_names_both_bounds_even_far_past_a_float(cli, tmp_path):
    path = tmp_path / "bounds.svg"
    assert cli("bounds", "cascaded.theorem-6.1", *SIZES, "--beta", 1000, "--plot", path).exit_code == 0
    assert "tradeoff.theorem-2" in path.read_text()


@pytest.mark.parametrize(
    "arguments",
    [
        ["nothing"],
        ["--beta", "x"],
        ["--digits", 0],
        ["--plot", "empty.png"],
        [*SIZES, "--plot", "bounds.xyz"],
    ],
)
def test_bad_input_exits_with_2(cli, arguments):
    result = cli("bounds", *arguments)
    assert (result.exit_code, result.stdout) == (2, "")


def test_importing_the_package_does_not_load_sympy():
    subprocess.run(
        [sys.executable, "-c", "import sys, rsverify.bounds; assert 'sympy' not in sys.modules"], check=True
    )


def test_a_value_whose_exponent_is_itself_huge_is_printed(cli):
    options = ["--episodes", "1e900", "--probability", "1/4", "--separation", "1/100", "--json"]
    (bound,) = json.loads(cli("bounds", "lemma-c.4", *options).stdout)["bounds"]
    with mpmath.workdps(1000):
        episodes = mpmath.mpf(10) ** 900
        decades = mpmath.log10(episodes / 4) - episodes * 128 / 30000 / mpmath.log(10)
        figures, _, power = bound["value"].partition("e")
        assert abs(mpmath.log10(mpmath.mpf(figures)) + int(power) - decades) < 1e-18
