import threading

import Stemmer

_local = threading.local()


def english() -> "Stemmer.Stemmer":
    """This thread's own, since a stemmer is not thread-safe."""
    if not hasattr(_local, "stemmer"):
        # A cache would keep words past their erasure.
        _local.stemmer = Stemmer.Stemmer("english", 0)
    return _local.stemmer
