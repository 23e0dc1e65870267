"""Files are written whole or not at all."""

import ast
import os
import re
import stat
from pathlib import Path

import pytest

from rsverify import files
from rsverify.errors import InputError
from rsverify.files import refuse_overwriting, replacing, write_whole


def test_text_is_written_as_utf_8_with_its_own_line_ends(tmp_path):
    write_whole(tmp_path / "a.txt", "β\r\n\n")
    assert (tmp_path / "a.txt").read_bytes() == b"\xce\xb2\r\n\n"
    assert os.listdir(tmp_path) == ["a.txt"]


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(28, "No space left"), InputError), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failure_midway_leaves_the_earlier_file_and_nothing_else(tmp_path, failure, raised):
    path = tmp_path / "plot.svg"
    path.write_text("earlier")

    def write_half():
        with replacing(path) as draft:
            assert draft.suffix == ".svg"
            draft.write_text("half")
            raise failure

    with pytest.raises(raised):
        write_half()
    assert path.read_text() == "earlier"
    assert os.listdir(tmp_path) == ["plot.svg"]


def test_a_missing_folder_or_a_folder_in_the_way_is_named(tmp_path):
    with pytest.raises(InputError, match=r"there is no folder .*absent"):
        write_whole(tmp_path / "absent" / "a.txt", "")
    with pytest.raises(InputError, match="cannot write"):
        write_whole(tmp_path, "")


def test_links_and_permissions_are_kept(tmp_path):
    real, link = tmp_path / "real.txt", tmp_path / "link.txt"
    real.write_text("earlier")
    real.chmod(0o640)
    link.symlink_to(real)
    write_whole(link, b"later")
    assert link.is_symlink()
    assert (real.read_text(), stat.S_IMODE(real.stat().st_mode)) == ("later", 0o640)


def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    reader = os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK)
    write_whole(tmp_path / "pipe", "through")
    assert os.read(reader, 100) == b"through"
    os.close(reader)


def test_an_output_that_is_an_input_is_refused_by_any_name(tmp_path):
    source, link = tmp_path / "m.csv", tmp_path / "link.csv"
    source.write_text("")
    link.symlink_to(source)
    refuse_overwriting(tmp_path / "new.csv", source)
    refuse_overwriting(source, "riverswim:states=3", None)
    with pytest.raises(InputError, match="would destroy the input"):
        refuse_overwriting(link, None, str(source))


WRITERS = re.compile(r"write_(text|bytes)|savefig|save(z|z_compressed|txt)|to_csv|tofile")


def unguarded_writes(node):
    """Calls that write a file by its name, outside any `with replacing(...)`."""
    if isinstance(node, ast.With) and ast.unparse(node.items[0]).startswith("replacing("):
        return
    if isinstance(node, ast.Call):
        name = ast.unparse(node.func).rpartition(".")[2]
        given = (*node.args, *(keyword.value for keyword in node.keywords))
        modes = [each.value for each in given if isinstance(each, ast.Constant)]
        opens = name == "open" and any(re.fullmatch(r"[rbt]*[wax+][bt+]*", str(mode)) for mode in modes)
        if opens or WRITERS.fullmatch(name):
            yield ast.unparse(node)
    for child in ast.iter_child_nodes(node):
        yield from unguarded_writes(child)


def test_no_other_module_writes_a_file_by_itself():
    planted = "open(p, 'w'); p.open(mode='ab'); p.write_text(''); p.open('rb')"
    assert len(list(unguarded_writes(ast.parse(planted)))) == 3
    home = Path(files.__file__)
    others = [path for path in home.parent.rglob("*.py") if path != home]
    found = [call for path in others for call in unguarded_writes(ast.parse(path.read_bytes()))]
    # The report's figures are drawn into memory.
    assert found == ["figure.savefig(svg, format='svg', metadata={'Date': None})"]
