"""Look for the MDP and beta on which an agent, or a bound on its regret, does worst."""

import lazy_loader

# Lazily, so that claims can have `binomial` without loading numba.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
