from enum import Enum


class Privacy(Enum):
    """How export and erasure treat a model. Every model declares one, as ``privacy``."""

    PERSONAL = "exported, and erased with the person"
    DERIVED = "rebuilt from personal rows, so erased with the person but not exported"
    IMPERSONAL = "holds nothing that a person said, and outlives them"
