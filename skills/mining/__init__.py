"""Finds procedures in conversations. Pure functions: nothing here touches the database."""

import sys

from learning.calls import details, errors, steps, vocabulary

# These were released under this package, and keep their paths.
for _module in (details, errors, steps, vocabulary):
    sys.modules[_module.__name__.replace("learning.calls", __name__)] = _module
