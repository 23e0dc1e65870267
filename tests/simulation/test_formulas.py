"""Agents given as formulas or as values, on both engines, in sweeps and in stores."""

import json
from dataclasses import replace

import pytest

from rsverify.agents import VARIANTS
from rsverify.errors import InputError, LimitError, Notice
from rsverify.simulation import run, sweep
from tests.simulation.specimens import RAGGED

OPTIONS = {"episodes": 300, "bonus_constant": "1/100"}


@pytest.mark.parametrize("beta", ["1/2", "-2", "1e-30"])
@pytest.mark.parametrize(("name", "size", "rate"), [("rsvi2", "S", ""), ("rsq2", "H", ",rate=(H+1)/(H+n)")])
def test_the_printed_rule_as_a_formula_gives_the_printed_run(name, size, rate, beta):
    formula = f"{name}:bonus=c*abs(exp(beta*steps_left) - 1)*sqrt({size}*iota/n){rate}"
    written, printed = (run(RAGGED, agent, beta=beta, **OPTIONS) for agent in (formula, name))
    assert written.visits.tolist() == printed.visits.tolist()
    assert written.q_values == pytest.approx(printed.q_values, abs=1e-12)


@pytest.mark.parametrize("engine", ["fast", "reference"])
@pytest.mark.parametrize(
    ("agent", "cause"),
    [
        ("rsvi2:bonus=min(1, 1/(n - 1))", "no finite real value at n = 1 "),
        ("rsvi2:bonus=min(1, sqrt(variance + 1 - n))", "no finite real value at n = 2 "),
        ("rsvi2:bonus=log(steps_left - 1)", "no finite real value at n = 1 and steps_left = 1"),
        ("rsq:bonus=2 - n", "is -1 at n = 3 "),
        ("rsq:rate=2/n", "is 2 at n = 1 "),
        ("rsq:bonus=exp(exp(exp(exp(9*n))))", "no finite real value"),
    ],
)
def test_a_value_that_is_not_allowed_is_named_with_its_place(agent, cause, engine):
    with pytest.raises(InputError, match=cause):
        run(RAGGED, agent, beta=1, episodes=20, engine=engine)


@pytest.mark.parametrize("beta", ["1e-101", "101"])
def test_a_formula_past_the_range_of_floats_names_the_reference_engine(beta):
    with pytest.raises(LimitError, match="--engine reference"):
        run(RAGGED, "rsvi2:bonus=sqrt(variance)", beta=beta, episodes=1)


def test_a_constant_that_the_formula_ignores_is_noted():
    with pytest.warns(Notice, match="no c in it"):
        run(RAGGED, "rsvi2:bonus=1/n", beta=1, episodes=1, bonus_constant=2)


def test_a_store_tells_agents_apart_by_what_they_do(tmp_path):
    mine = replace(VARIANTS["rsvi2"], name="../mine")
    agents = ["rsvi2", "rsvi2:bonus=c/n", "rsvi2:bonus=c/sqrt(n)", mine]
    first = sweep(RAGGED, agents, betas=1, store=tmp_path, **OPTIONS)
    assert sweep(RAGGED, agents, betas=1, store=tmp_path, **OPTIONS) == first
    assert first.runs[0].regret == first.runs[3].regret != first.runs[1].regret
    changed = sweep(RAGGED, replace(mine, bonus="c/n"), betas=1, store=tmp_path, **OPTIONS)
    assert changed.runs[0].regret == first.runs[1].regret
    assert len(list(tmp_path.iterdir())) == 5


def test_namesakes_in_a_sweep_are_numbered():
    agents = [replace(VARIANTS["rsvi2"], name="mine", bonus=bonus) for bonus in ("0", "1/n", "0")]
    assert [each.agent for each in sweep(RAGGED, agents, betas=1, episodes=5).summaries] == ["mine", "mine 2"]


def test_the_command_takes_formulas_and_beta_0(cli, tmp_path):
    agents = ["rsvi2", "rsq2-repaired:bonus=min(1, 1/n),rate=1/n"]
    options = ("--beta", 0, "--episodes", 100, "--plot", tmp_path / "regret.svg", "--json")
    result = cli("run", "riverswim", "--horizon", 4, "--agent", ",".join(agents), *options)
    assert [each["agent"] for each in json.loads(result.stdout)["summaries"]] == agents
    assert agents[1] in (tmp_path / "regret.svg").read_text()
