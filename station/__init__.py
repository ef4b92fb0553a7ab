"""A colour measurement station for a light cabinet.

Every public name is here, and is imported when first used: `station.measure`, `station.Job`...
"""

import lazy_loader

# The names stand in __init__.pyi, where editors and type checkers find them too.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
