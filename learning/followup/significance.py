"""Whether a rule came up so much less often after delivery that chance is an unlikely reason."""

from collections.abc import Sequence
from math import comb

# Fewer conversations since delivery say nothing.
ENOUGH = 10
# A rule is approved just when it keeps coming up. So what was said in the last few conversations
# before is left out, and at least the two times that it takes to be proposed.
_PEAK, _SELECTED = 5, 2
# Below the usual 5%, since a subject comes in bursts and the page is looked at more than once.
_LEVEL = 0.015


def has_dropped(before: Sequence[bool], since: Sequence[bool]) -> bool:
    """Fisher's exact test, one-sided. Each value says whether it came up in one conversation."""
    selected = max(_SELECTED, sum(before[-_PEAK:]))
    if len(since) < ENOUGH or sum(before) <= selected:
        return False
    earlier, said = len(before) - selected, sum(before) - selected + sum(since)
    as_few = sum(comb(len(since), n) * comb(earlier, said - n) for n in range(sum(since) + 1))
    return as_few / comb(earlier + len(since), said) <= _LEVEL
