"""Draw inputs with Hypothesis, so that the seed alone decides them."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def isolated() -> Iterator[None]:
    """Keep Hypothesis from writing in the user's folder, and from drawing constants out of loaded modules.

    It reads those of every module outside site-packages, which differ between a wheel and a checkout. No
    setting turns that off.
    """
    from hypothesis import configuration
    from hypothesis.internal.conjecture import providers

    home = configuration.storage_directory(intent_to_write=False).path
    find_constants = providers._get_local_constants
    with tempfile.TemporaryDirectory() as folder:
        configuration.set_hypothesis_home_dir(folder)
        providers._get_local_constants = providers.Constants
        providers.CONSTANTS_CACHE.cache.clear()
        try:
            yield
        finally:
            providers._get_local_constants = find_constants
            configuration.set_hypothesis_home_dir(home)
