"""Check the claims of ledger modules, and record their verdicts after a deliberate change.

python -m proofs_check.record tradeoff.values cascaded.gaps
"""

import importlib
import json
import sys
from pathlib import Path

from rsverify.claims import check
from rsverify.claims.collection import claims_in


def record(module_name):
    module = importlib.import_module(f"rsverify.papers.{module_name}")
    verdicts = {}
    for claim in claims_in(vars(module)):
        result = check(claim)
        print(result)
        verdicts[claim.id] = result.verdict
    path = Path(__file__).parent / "verdicts" / f"{module_name}.json"
    path.write_text(json.dumps({"version": 1, "verdicts": verdicts}, indent=2) + "\n")


if __name__ == "__main__":
    for name in sys.argv[1:]:
        record(name)
