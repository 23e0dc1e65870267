"""Settings that save time in both tests/ and proofs_check/."""

import gc

# sympy, numba and the collected tests are a million objects, which each full collection would walk again.
gc.set_threshold(50_000)


def pytest_collection_finish():
    gc.freeze()
