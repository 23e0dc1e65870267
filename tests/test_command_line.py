"""What holds of every command: a light start, a clean stop, and advice when an extra is missing."""

import os
import signal
import subprocess
import sys
import time

import pytest

SLOW = "import pathlib, time\nfrom rsverify import *\n"
SLOW += "def slow(x):\n    pathlib.Path('started').touch()\n    time.sleep(50)\n"
SLOW += "claims = [claim(f'slow-{n}', x=samples(1))(slow) for n in range(COUNT)]\n"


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
