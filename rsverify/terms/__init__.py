"""The one expression language: built from Python or text, evaluated, and printed."""

import lazy_loader

# Lazily, so that the kernel can have `term` without the rest.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
