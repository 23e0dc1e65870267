"""Check the theory and the implementations of risk-sensitive RL with the entropic risk measure.

The names that most programs need are listed in __init__.pyi, and load on first use. Each package lists the
rest of its public names in its `__all__`.
"""

import lazy_loader

__version__ = "0.1.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
