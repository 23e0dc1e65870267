"""Sweeps give the same runs wherever they are played, and however they are interrupted."""

import json
import multiprocessing
import os
import shutil
import signal
import socket
import statistics
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from rsverify.adversary import attack
from rsverify.agents import VARIANTS
from rsverify.errors import InputError, Notice
from rsverify.mdp import instances
from rsverify.simulation import run, sweep
from tests.simulation.specimens import RAGGED

SMALL = {"betas": ["1/2", -1], "episodes": 300, "seeds": 3, "bonus_constant": "1/100"}
AGENTS = ["rsvi2", "rsq2-repaired"]
SEEDS = 12
LONG = {"betas": -1, "episodes": 100_000, "seeds": SEEDS, "bonus_constant": "1/100"}
LONG_COMMAND = [
    *(sys.executable, "-m", "rsverify", "run", "riverswim", "--agent", "rsvi2", "--beta", "-1", "--json"),
    *("--episodes", "1e5", "--seeds", str(SEEDS), "--bonus-constant", "1/100"),
]


@pytest.fixture(scope="module")
def uninterrupted():
    return sweep(instances.riverswim(), "rsvi2", **LONG).to_json()


@pytest.fixture(scope="module")
def cluster():
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None, silence_logs=50
    ) as local:
        yield local


def stored(folder):
    return {path: path.stat().st_mtime_ns for path in folder.glob("*.json")}


def kill_then_resume(folder, *options):
    command = [*LONG_COMMAND, "--store", folder, *options]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        while not stored(folder) and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    kept = stored(folder)
    assert 0 < len(kept) < SEEDS
    resumed = json.loads(subprocess.check_output(command))
    assert kept.items() <= stored(folder).items()
    return resumed


def test_results_do_not_depend_on_where_they_are_played():
    alone = tuple(
        run(RAGGED, agent, beta=beta, episodes=300, seed=seed, bonus_constant="1/100")
        for beta in SMALL["betas"]
        for agent in AGENTS
        for seed in range(3)
    )
    assert len({each.regret for each in alone}) == len(alone)
    for workers in (1, 4):
        assert sweep(RAGGED, AGENTS, workers=workers, **SMALL).runs == alone
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as executor:
        assert sweep(RAGGED, AGENTS, executor=executor, **SMALL).runs == alone


def test_the_reference_engine_gives_the_same_runs_on_threads():
    options = {"betas": ["1e-5", "-1/2"], "episodes": 12, "seeds": 2, "engine": "reference"}
    before = sys.getswitchinterval()
    # Threads must be switched inside mpmath's functions, which raise their context's precision for a moment.
    sys.setswitchinterval(1e-5)
    try:
        alone, shared = (
            sweep(RAGGED, AGENTS, workers=count, bonus_constant="1/100", **options) for count in (1, 4)
        )
    finally:
        sys.setswitchinterval(before)
    assert alone == shared


def test_formulas_values_and_attacks_run_on_dask(cluster):
    agents = ["rsq2-repaired:rate=1/n", replace(VARIANTS["rsvi2"], name="mine", bonus="c*sqrt(variance/n)")]
    address = cluster.scheduler_address
    assert sweep(RAGGED, agents, scheduler=address, **SMALL) == sweep(RAGGED, agents, **SMALL)
    there, here = (attack("rsq2", signs=[-1], effort="quick", scheduler=place) for place in (address, None))
    assert there.to_json() == here.to_json()


@pytest.fixture
def bare_scheduler():
    distributed = pytest.importorskip("distributed")
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 50}
    with distributed.LocalCluster(n_workers=0, **options) as local:
        yield local.scheduler_address


def test_a_scheduler_with_no_worker_is_named(bare_scheduler, monkeypatch):
    monkeypatch.setattr("rsverify.simulation.executors._WORKER_SECONDS", 0.1)
    with pytest.warns(Notice, match="no worker"), pytest.raises(InputError, match="dask worker"):
        sweep(RAGGED, AGENTS, scheduler=bare_scheduler, **SMALL)


SCHEDULER_WITHOUT_US = """
import sys
sys.modules["rsverify"] = None
from distributed import LocalCluster
with LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address="127.0.0.1:0", silence_logs=50) as local:
    print(local.scheduler_address, flush=True)
    sys.stdin.read()
"""


def test_a_scheduler_that_lacks_the_package_is_named():
    pytest.importorskip("distributed")
    command = [sys.executable, "-c", SCHEDULER_WITHOUT_US]
    with (
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as scheduler,
        pytest.raises(InputError, match=r"scheduler at .* lacks rsverify"),
    ):
        sweep(RAGGED, AGENTS, scheduler=scheduler.stdout.readline().strip(), **SMALL)


def test_a_killed_sweep_resumes(tmp_path, uninterrupted):
    assert kill_then_resume(tmp_path, "--workers", "1") == uninterrupted


def test_a_killed_sweep_resumes_on_dask(tmp_path, uninterrupted, cluster):
    assert kill_then_resume(tmp_path, "--scheduler", cluster.scheduler_address) == uninterrupted


def test_a_dask_sweep_outlives_a_worker(uninterrupted, cluster):
    victims, killed_at = [next(iter(cluster.workers.values())).pid], []

    def kill_a_worker(done, total):
        if done and victims:
            os.kill(victims.pop(), signal.SIGKILL)
            killed_at.append(done / total)

    address = cluster.scheduler_address
    result = sweep(instances.riverswim(), "rsvi2", scheduler=address, progress=kill_a_worker, **LONG)
    assert 0 < killed_at[0] < 1
    assert result.to_json() == uninterrupted


def test_an_absent_scheduler_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("rsverify.simulation.executors._CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="cannot reach a Dask scheduler"):
            sweep(RAGGED, AGENTS, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}", **SMALL)


def test_stored_runs_come_back_whole_and_only_for_their_own_settings(tmp_path):
    first = sweep(RAGGED, AGENTS, store=tmp_path, **SMALL)
    files = stored(tmp_path)
    again = sweep(RAGGED, AGENTS, store=tmp_path, **SMALL)
    assert (again, stored(tmp_path)) == (first, files)
    for old, new in zip(first.runs, again.runs, strict=True):
        assert np.array_equal(old.q_values, new.q_values)
        assert np.array_equal(old.visits, new.visits)
    sweep(RAGGED, AGENTS, store=tmp_path, delta="1/20", **SMALL)
    sweep(instances.riverswim(3), AGENTS, store=tmp_path, **SMALL)
    assert len(stored(tmp_path)) == 3 * len(files)


@pytest.mark.parametrize(
    "damage",
    [lambda text: text[:200], lambda text: "[]", lambda text: text.replace('"regret": ', '"regret": 1')],
)
def test_a_damaged_run_is_played_again(tmp_path, damage):
    first = sweep(RAGGED, "rsvi2", store=tmp_path, **SMALL)
    path = min(stored(tmp_path))
    path.write_text(damage(path.read_text()))
    with pytest.warns(Notice, match="damaged"):
        assert sweep(RAGGED, "rsvi2", store=tmp_path, **SMALL) == first


def test_a_run_from_a_newer_release_is_left_alone(tmp_path):
    sweep(RAGGED, "rsvi2", store=tmp_path, **SMALL)
    path = min(stored(tmp_path))
    newer = path.read_text().replace('"version": 1', '"version": 2')
    path.write_text(newer)
    with pytest.raises(InputError, match="version 2"):
        sweep(RAGGED, "rsvi2", store=tmp_path, **SMALL)
    assert path.read_text() == newer


def test_a_store_of_version_1_is_read_and_not_played_again(tmp_path, monkeypatch):
    shutil.copytree(Path(__file__).parents[1] / "data" / "runs-version-1", tmp_path, dirs_exist_ok=True)
    monkeypatch.delattr("rsverify.simulation.executors.execute")
    (only,) = sweep(instances.two_armed_bandit(2, (0, 1)), "rsq2", betas=-1, episodes=5, store=tmp_path).runs
    assert (only.regret, only.visits.sum()) == (pytest.approx(5), 10)


def test_the_interval_is_students_and_a_repeated_seed_does_not_narrow_it():
    (summary,) = sweep(
        RAGGED, "rsvi2", betas=1, episodes=300, seeds=[0, 1, 2, 3, 4, 4], bonus_constant="1/100"
    ).summaries
    regrets = [each.regret for each in summary.runs]
    mean, reach = statistics.mean(regrets), 2.776445 * statistics.stdev(regrets) / 5**0.5
    assert len(regrets) == 5
    assert summary.interval == pytest.approx((mean - reach, mean + reach))
