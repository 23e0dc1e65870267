import json

import pytest

RUN = ("run", "riverswim", "--horizon", 4, "--beta", "1/2", "--episodes", "1e3")


def test_json_has_every_run_with_its_settings(cli):
    result = cli(*RUN, "--agent", "rsvi2,RSQ2", "--beta", "-1", "--seeds", 2, "--json")
    runs = json.loads(result.stdout)["runs"]
    assert [(run["beta"], run["agent"], run["seed"]) for run in runs] == [
        (beta, agent, seed) for beta in ("0.5", "-1") for agent in ("rsvi2", "rsq2") for seed in (0, 1)
    ]
    assert all(run["curve"][-1] == [1000, run["regret"]] and run["delta"] == "0.1" for run in runs)
    assert "rsq2 starts at Q = 0" in result.stderr


def test_the_table_and_the_plot_show_the_worst_policy(cli, tmp_path):
    plot = tmp_path / "regret.svg"
    result = cli(*RUN, "--agent", "rsvi2", "--seeds", 3, "--bonus-constant", "0.01", "--plot", plot)
    assert result.exit_code == 0
    assert "95% interval" in result.stdout
    assert "worst policy" in result.stdout
    assert "worst policy" in plot.read_text()


def test_a_plot_does_not_overwrite_the_mdp(cli, tmp_path, cases):
    path, rows = tmp_path / "m.svg", (cases / "fair-coin.csv").read_text()
    path.write_text(rows)
    result = cli("run", path, *RUN[2:], "--agent", "rsvi2", "--plot", path)
    assert (result.exit_code, path.read_text()) == (2, rows)
    assert "destroy the input" in result.stderr


def test_a_huge_number_of_episodes_can_be_begun(cli, tmp_path):
    huge = (*RUN, "--agent", "rsvi2", "--episodes", "1e100")
    assert "--stop-after" in cli(*huge).stderr
    assert "10 of 1e+100 episodes" in cli(*huge, "--stop-after", 10, "--plot", tmp_path / "a.png").stdout


def test_a_run_that_never_leaves_the_clip_says_so(cli):
    assert "left the clip" in cli(*RUN, "--agent", "rsvi", "--bonus-constant", 100).stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--beta", "much"), "beta"),
        (("--beta", 500), "--engine reference"),
        (("--episodes", "2.5"), "whole number"),
        (("--seeds", 0), "seeds"),
        (("--plot", "regret.xyz"), "plot format"),
        (("--plot", "nowhere/regret.png"), "no folder"),
        (("--store", __file__), "is a file"),
        (("--workers", 2, "--scheduler", "unused"), "only one of"),
    ],
)
def test_bad_input_names_its_cause(cli, options, cause):
    result = cli(*RUN, "--agent", "rsvi2", *options)
    assert (result.exit_code, result.stdout) == (2, "")
    assert cause in result.stderr
