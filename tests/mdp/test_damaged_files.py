"""However a file is damaged, reading ends in a valid model or in our own error."""

import json
import os
import random
from collections import Counter

import numpy as np
import pytest

from rsverify.errors import InputError
from rsverify.mdp import load_mdp, mdp_from_json, mdp_to_json
from tests.mdp.test_arrays import P, R, write_arrow
from tests.mdp.test_text_files import DOCUMENT, FORMS

pytestmark = pytest.mark.filterwarnings("error", "ignore::rsverify.errors.Notice")
TRIALS = int(os.environ.get("RSVERIFY_DAMAGE_TRIALS", "600"))
PIECES = [
    *(bytes([byte]) for byte in b"\0\r\n\t ,;\"'#%/.-e019\xff"),
    *(text.encode() for text in ("", "nan", "-inf", "1e999999999", "1/0", "²", "٣", "step,", "9" * 5000)),
]
VALUES = [None, True, -1, 0, 1, 2, 10**30, 0.5, float("nan"), "", "a", "1/0", [], [[]], {}, {"a": []}]


def damaged(data, chance):
    for _ in range(chance.randint(1, 3)):
        at = chance.randrange(len(data) + 1)
        piece = chance.choice(PIECES) if chance.random() < 0.7 else chance.randbytes(1)
        data = data[:at] + piece + data[at + chance.choice([0, len(piece), len(piece), 1, 30]) :]
    return data


def damaged_document(value, chance):
    if not isinstance(value, list | dict) or chance.random() < 0.15:
        return chance.choice(VALUES)
    copy = value.copy()
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    copy[key] = damaged_document(value[key], chance)
    return copy


def text_file(path, chance):
    path.write_bytes(damaged(chance.choice(list(FORMS.values())).encode(), chance))


def json_file(path, chance):
    whole = json.dumps(DOCUMENT).encode()
    changed = json.dumps(damaged_document(DOCUMENT, chance)).encode()
    path.write_bytes(damaged(whole, chance) if chance.random() < 0.3 else changed)


def arrow_file(path, chance):
    path.write_bytes(damaged(write_arrow(path).read_bytes(), chance))


def npz_file(path, chance):
    arrays = {"P": P, "R": R, "layout": "SAS", "start": 1, "horizon": 2}
    if chance.random() < 0.5:
        shape = [chance.choice([0, 1, 2, 3, 3, 6]) for _ in range(chance.randrange(5))]
        name = chance.choice([*arrays, "layout", "s_indices"])
        arrays[name] = np.full(shape, chance.choice([0, 1, 1 / 3, -np.inf, "ASS", "HSAS", True, 1j]))
        np.savez(path, a_indices=[0], **arrays)
    else:
        chance.choice([np.savez, np.savez_compressed])(path, **arrays)
        path.write_bytes(damaged(path.read_bytes(), chance))


@pytest.mark.parametrize(
    ("name", "write"),
    [("a.csv", text_file), ("a.json", json_file), ("a.arrow", arrow_file), ("a.npz", npz_file)],
)
def test_a_model_or_our_own_error(tmp_path, name, write):
    chance, endings = random.Random(0), Counter()
    for _ in range(TRIALS):
        write(tmp_path / name, chance)
        try:
            mdp = load_mdp(tmp_path / name, horizon=2)
        except InputError:
            endings["refused"] += 1
            continue
        endings["read"] += 1
        rows = [row for table in mdp.tables for choices in table for row in choices if row]
        assert all(sum(outcome.probability for outcome in row) == 1 and min(row)[0] > 0 for row in rows)
        assert mdp_from_json(mdp_to_json(mdp)) == mdp
    assert min(endings["read"], endings["refused"]) >= 10
