"""Finds procedures in conversations. Pure functions: nothing here touches the database."""

"""Procedures from tool calls. Four modules of ``learning.calls`` keep their released paths here."""

import sys

from learning.calls import details, errors, steps, vocabulary

for _module in (details, errors, steps, vocabulary):
    sys.modules[_module.__name__.replace("learning.calls", __name__)] = _module
