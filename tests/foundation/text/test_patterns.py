import gc
import re

import pytest

from foundation.text.patterns import Deferred, regex


def test_a_pattern_is_compiled_at_its_first_use_with_its_flags():
    broken = regex("(")
    with pytest.raises(re.error):
        broken.search("")
    assert regex("t(e)a", re.I).findall("Tea, TEA") == ["e", "E"]


def test_every_pattern_of_the_apps_compiles():
    gc.unfreeze()
    found = [each for each in gc.get_objects() if type(each) is Deferred and each.pattern != "("]
    gc.freeze()
    assert len(found) > 300
    assert all(each.groups >= 0 for each in found)
