import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def uncollected() -> Iterator[None]:
    """What is imported stays for good, and searching it for garbage took a third of each start."""
    gc.disable()
    try:
        yield
    finally:
        # If it was turned on again meanwhile, more than imports has been made since.
        if not gc.isenabled():
            gc.freeze()
            # Reading a history makes millions of objects, and hardly a cycle. The default is 700.
            gc.set_threshold(20_000)
            gc.enable()
