"""`--coq` on `prove` and `recheck`."""

from tests.coq.checking import coqc, needs_coq


@needs_coq
def test_coq_accepts_what_prove_writes(cli, tmp_path):
    assert cli("prove", "exp(x) >= 1 + x", "--coq", tmp_path / "a.v").exit_code == 0
    assert coqc((tmp_path / "a.v").read_text(), tmp_path).returncode == 0
