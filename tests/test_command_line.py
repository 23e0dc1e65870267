"""What holds of every command: a light start, a clean stop, honest exit codes, and advice on extras."""

import os
import resource
import signal
import subprocess
import sys
import time

import click
import pytest

from rsverify.mdp import load_mdp

SLOW = "import pathlib, time\nfrom rsverify import *\n"
SLOW += "def slow(x):\n    pathlib.Path('started').touch()\n    time.sleep(50)\n"
SLOW += "claims = [claim(f'slow-{n}', x=samples(1))(slow) for n in range(COUNT)]\n"


def rsverify(*arguments, encoding="utf-8", **options):
    return subprocess.run(
        [sys.executable, "-m", "rsverify", *map(str, arguments)],
        env=os.environ | {"PYTHONIOENCODING": encoding},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )


def test_redirected_output_is_utf_8_whatever_the_locale(tmp_path):
    proof = rsverify("prove", "β^2 >= 0", encoding="cp1252")
    assert (proof.returncode, "β" in proof.stdout.decode()) == (0, True)
    source, printed = tmp_path / "source.csv", tmp_path / "printed.csv"
    source.write_text("s,a,s_next,p,r\ncafé,β,café,1,1", encoding="utf-8")
    printed.write_bytes(rsverify("convert", source, "--horizon", 1, "--csv", encoding="cp1252").stdout)
    assert load_mdp(printed, horizon=1) == load_mdp(source, horizon=1)


@pytest.mark.parametrize(
    ("arguments", "code"),
    [("--help", 0), ("solve riverswim --beta 1", 0), ("convert absent.csv", 2), ("prove 1<0", 1)],
)
def test_a_closed_pipe_does_not_change_the_exit_code(arguments, code):
    reader, writer = os.pipe()
    os.close(reader)
    assert rsverify(*arguments.split(), stdout=writer, stderr=writer).returncode == code
    os.close(writer)


@pytest.mark.parametrize("is_redirected", [False, True])
def test_a_write_that_fails_midway_is_reported_and_loses_nothing(tmp_path, is_redirected):
    earlier = tmp_path / "model.json"
    earlier.write_text("earlier")
    with (tmp_path / "printed").open("w") as printed:
        run = rsverify(
            *("convert", "riverswim:states=100", *(() if is_redirected else (earlier, "--force"))),
            stdout=printed,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2048, 2048)),
        )
    [message] = run.stderr.decode().splitlines()
    assert (run.returncode, earlier.read_text()) == (2, "earlier")
    assert f"{'standard output' if is_redirected else earlier}: File too large" in message


@pytest.mark.parametrize(
    ("failure", "code", "message"),
    [
        (ZeroDivisionError("a slip"), 3, "gives no verdict: ZeroDivisionError: a slip (in "),
        (EOFError(), 3, "EOFError"),
        (BrokenPipeError(32, "Broken pipe"), 3, "Broken pipe"),
        (MemoryError(), 3, "out of memory"),
        (FileNotFoundError(2, "No such file", "a.csv"), 2, "a.csv: No such file"),
        (click.FileError("a.csv"), 2, "a.csv"),
        (SystemExit(1), 2, "called sys.exit(1)"),
        (SystemExit(), 2, "called sys.exit(None)"),
        (click.Abort(), 130, "Interrupted."),
        (KeyboardInterrupt(), 130, "Interrupted."),
    ],
)
def test_nothing_but_a_verdict_exits_with_1(cli, monkeypatch, failure, code, message):
    def fail(*_, **__):
        raise failure

    monkeypatch.setattr("rsverify.mdp.load.mdp_text", fail)
    monkeypatch.setattr("rsverify.cli._Commands.list_commands", fail)
    for result in (cli("convert", "riverswim"), cli("--help")):
        assert result.exit_code == code
        assert message in result.stderr
        assert "Traceback" not in result.stderr


def test_help_loads_no_heavy_library():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "rsverify", "--help"], capture_output=True, text=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "sympy", "numba", "hypothesis", "mpmath", "flint", "scipy", "matplotlib"}
    assert "conform" in run.stdout


@pytest.mark.parametrize("count", [1, 12], ids=["in one process", "on every core"])
def test_ctrl_c_ends_a_check_and_all_its_workers(tmp_path, count):
    (tmp_path / "slow.py").write_text(SLOW.replace("COUNT", str(count)))
    command = [sys.executable, "-m", "rsverify", "check", "--file", "slow.py"]
    with subprocess.Popen(
        command,
        cwd=tmp_path,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        # A shell starts background jobs with Ctrl-C ignored.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        while not (tmp_path / "started").exists() and process.poll() is None:
            time.sleep(0.05)
        os.killpg(process.pid, signal.SIGINT)
        # The pipe stays open for as long as any worker lives.
        assert process.communicate(timeout=40)[1] == "Interrupted.\n"
    assert process.returncode == 130


@pytest.mark.parametrize(
    ("library", "extra", "arguments"),
    [
        ("gymnasium", "gym", "solve gym:FrozenLake-v1 --beta 1"),
        ("pyarrow", "arrow", "solve model.arrow --beta 1 --horizon 2"),
        ("matplotlib", "plot", "run riverswim --agent rsvi2 --beta 1 --episodes 5 --plot regret.png"),
        ("matplotlib", "plot", "front riverswim --horizon 2 --beta-range -1 1 --plot front.png"),
    ],
)
def test_a_missing_extra_gives_the_install_command(cli, monkeypatch, tmp_path, library, extra, arguments):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "model.arrow").write_bytes(b"ARROW1")
    for name in {library, *(name for name in sys.modules if name.startswith(f"{library}."))}:
        monkeypatch.setitem(sys.modules, name, None)
    result = cli(*arguments.split())
    assert result.exit_code == 2
    assert f'pip install "rsverify[{extra}]"' in result.stderr
