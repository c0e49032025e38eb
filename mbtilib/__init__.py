"""A reproducible study of personality detection from text.

The names in `__init__.pyi` are the public interface. Each is imported on first use, so that the command line starts at
once. Examples in docstrings take `mbtilib`, `np` and `pd` as imported.
"""

import lazy_loader

__getattr__, __dir__, _names = lazy_loader.attach_stub(__name__, __file__)
# `from mbtilib import *` brings no module, since `stats` would displace SciPy's.
__all__ = [name for name in _names if name not in ("datasets", "metrics", "plots", "stats", "study")]
