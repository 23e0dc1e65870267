"""A claim that hangs, exits or crashes costs only its own result, and leaves nothing behind."""

import json
import math
import os
import random
import signal
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction

import pytest
from hypothesis import strategies as st

from rsverify import InputError, at_most, check, check_all, claim, one_of, samples
from rsverify.claims.result import describe_inputs
from rsverify.errors import Notice
from rsverify.workers import CrashError, TimeLimitError, within

HEADER = "import os, subprocess, sys\nfrom rsverify import *\n"
FALSE = "@claim()\ndef wrong():\n    return at_most(2, 1)\n"


def written(folder, body):
    (folder / "mine.py").write_text(HEADER + body)
    return folder / "mine.py"


def fine(number):
    return claim(f"fine{number}")(lambda: at_most(0, 1))


def swallows_everything():
    while True:
        try:  # noqa: SIM105
            time.sleep(1)
        except:  # noqa: E722
            pass


def test_a_claim_that_exits_is_named_and_the_others_are_reported(cli, tmp_path):
    file = written(tmp_path, FALSE + "@claim()\ndef leaves():\n    sys.exit()\n")
    result = cli("check", "--file", file, "--json")
    assert result.exit_code == 2
    assert "the claim leaves raised SystemExit" in result.stderr
    assert [each["verdict"] for each in json.loads(result.stdout)["claims"]] == ["refuted", "undecided"]


def test_a_file_that_exits_is_bad_input(cli, tmp_path):
    result = cli("check", "--file", written(tmp_path, FALSE + "sys.exit(0)\n"))
    assert result.exit_code == 2
    assert "line 6: SystemExit" in result.stderr


@pytest.mark.parametrize(
    ("command", "body", "code"),
    [
        ("check --file mine.py", FALSE + "os._exit(0)\n", 2),
        ("conform mine.py:agent --as rsvi2", "os._exit(1)\n", 2),
        ("conform mine.py:agent --as rsvi2", "def agent(spec):\n    os._exit(0)\n", 1),
    ],
)
def test_a_hard_exit_does_not_choose_the_exit_code(tmp_path, command, body, code):
    written(tmp_path, body)
    command = [sys.executable, "-m", "rsverify", *command.split()]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.returncode == code
    assert "SystemExit: os._exit(" in run.stdout + run.stderr


@pytest.mark.parametrize("error", [SystemExit, KeyboardInterrupt, GeneratorExit])
def test_any_exception_in_a_claim_is_its_error(error):
    def raises():
        raise error

    with pytest.raises(InputError, match=f"raises raised {error.__name__}"):
        check(claim()(raises))


@pytest.mark.parametrize(
    ("function", "reason"),
    [
        (lambda: os._exit(0), "bad did not finish: its process ended with exit code 0"),
        (
            lambda: os.kill(os.getpid(), signal.SIGKILL),
            "bad did not finish: its process was ended by signal 9",
        ),
    ],
)
def test_a_killed_worker_costs_one_result(function, reason):
    results = check_all([*map(fine, range(4)), claim("bad")(function), *map(fine, range(4, 8))])
    assert [result.verdict for result in results] == ["proved"] * 4 + ["undecided"] + ["proved"] * 4
    assert reason in results[4].evidence.summary


@pytest.mark.parametrize("function", [lambda: sum(range(10**13)), swallows_everything])
def test_a_claim_that_cannot_be_interrupted_is_stopped(function):
    result = check(claim()(function), seconds=0.2)
    assert (result.verdict, result.evidence.summary) == ("undecided", "The time limit of 0.2 s was reached.")


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_workers_and_their_subprocesses_end_with_the_command(tmp_path, stop):
    body = "@claim()\ndef busy():\n    subprocess.Popen('echo started; sleep 60', shell=True)\n"
    command = ["-m", "rsverify", "check", "--file", written(tmp_path, body + "    sum(range(10**10))\n")]
    with subprocess.Popen(
        [sys.executable, *command],
        stderr=subprocess.PIPE,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.default_int_handler),
    ) as process:
        assert process.stderr.readline() == b"started\n"
        process.send_signal(stop)
        # The pipe closes only when every process that holds it has ended.
        process.communicate(timeout=20)
    assert process.returncode == (130 if stop == signal.SIGINT else -stop)


def test_json_stays_valid_and_the_folder_clean(tmp_path):
    body = (
        "from hypothesis import strategies as st\nos.system('echo loading')\n"
        "@claim(text=st.text(), n=st.integers())\ndef noisy(text, n):\n"
        "    os.system('echo noise')\n    return at_most(0, len(text))\n"
    )
    command = ["-Bm", "rsverify", "check", "--file", written(tmp_path, body), "--json", "--effort", "quick"]
    run = subprocess.run([sys.executable, *command], cwd=tmp_path, capture_output=True, text=True)
    assert json.loads(run.stdout)["claims"][0]["verdict"] == "tested"
    assert {"loading", "noise"} <= set(run.stderr.split())
    assert os.listdir(tmp_path) == ["mine.py"]


def test_a_huge_number_is_shown_and_stored():
    result = check(claim(n=one_of(2**20000))(lambda n: at_most(n, 1)))
    assert result.counterexample == {"n": 2**20000}
    assert describe_inputs(result.counterexample).startswith("n = about 3.98027684")
    digits = result.to_json()["counterexample"]["n"]
    assert (len(digits), int(digits[-9:])) == (6021, pow(2, 20000, 10**9))


def test_unseeded_randomness_gets_a_verdict():
    noisy = claim(n=st.integers())(lambda n: at_most(random.SystemRandom().randrange(4), 2))
    assert not check(noisy).verdict.holds


def test_no_time_limit_is_allowed_and_no_handler_is_left():
    handler = signal.getsignal(signal.SIGALRM)
    assert check(fine(0), seconds=math.inf).verdict == "proved"
    assert signal.getsignal(signal.SIGALRM) is handler
    for seconds in (math.nan, 0, "1"):
        with pytest.raises(InputError, match="time limit"):
            check(fine(0), seconds=seconds)


def test_inputs_that_do_not_pickle_come_back():
    def double(x):
        return 2 * x

    assert check(claim(f=samples(double))(lambda f: at_most(f(1), 1))).counterexample["f"] is double
    drawn = check(claim(f=st.just(double))(lambda f: at_most(f(1), 1)))
    assert "double" in drawn.counterexample["f"]


def test_a_script_needs_neither_fork_nor_a_guard(tmp_path):
    script = written(tmp_path, "del os.fork\n" + FALSE + "print(check(wrong).verdict)\n")
    assert subprocess.run([sys.executable, script], capture_output=True, text=True).stdout == "refuted\n"


def test_without_fork_a_claim_that_cannot_be_copied_runs_here(monkeypatch):
    monkeypatch.delattr(os, "fork")
    lock = threading.Lock()
    with pytest.warns(Notice, match="no fork.*no time limit"):
        assert check(claim()(lambda: at_most(int(lock.locked()), 0))).verdict == "proved"


def test_the_seed_alone_decides_the_draws(tmp_path, monkeypatch):
    """Left alone, Hypothesis draws the constants of every module outside site-packages."""
    whole = st.integers(10**6, 10**7)
    nearest = claim(n=st.tuples(*[whole] * 20))(lambda n: at_most(0, min(abs(x - 7654321) for x in n)))
    alone = check(nearest, effort="quick")
    (tmp_path / "full_of_constants.py").write_text(f"CONSTANTS = {list(range(7654300, 7654340))}")
    monkeypatch.syspath_prepend(tmp_path)
    __import__("full_of_constants")
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(lambda _: check(nearest, effort="quick"), range(3))) == [alone] * 3


def test_within_counts_processor_time_and_passes_on_answers_and_errors():
    assert within(0.1, lambda: time.sleep(0.2) or Fraction(1, 3)) == Fraction(1, 3)
    with pytest.raises(TimeLimitError, match=r"0\.05 seconds"):
        within(0.05, sum, range(10**13))
    with pytest.raises(ZeroDivisionError):
        within(5, divmod, 1, 0)
    with pytest.raises(CrashError, match="exit code 7"):
        within(5, os._exit, 7)


def test_ctrl_c_during_a_fork_is_not_lost():
    script = (
        "import os, signal; from rsverify.workers import within\n"
        "signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "os.register_at_fork(after_in_parent=lambda: signal.raise_signal(signal.SIGINT))\n"
        "within(5, int)"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == -signal.SIGINT
