"""Seeded property tests: what must hold for any file, in every format."""

import copy
import gzip
import json
import os
from dataclasses import asdict

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from conversations.formats import records
from conversations.formats.detection import UNEXPECTED
from conversations.transcript import Problem
from tests.conversations.formats.reading import (
    EXAMPLES,
    WORDS,
    lines,
    results,
    transcripts,
    turns,
    typed,
)
from tests.conversations.formats.test_files import zipped

seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("PROPERTY_EXAMPLES", "25")),
    suppress_health_check=list(HealthCheck),
)
any_json = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=8)
    | st.just("\ud83d"),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(
            st.sampled_from(["type", "text", "role", "id", "content"]), inner, max_size=3
        )
    ),
    max_leaves=6,
)
each_format = pytest.mark.parametrize("name", EXAMPLES)


def places(value):
    for key in range(len(value)) if isinstance(value, list) else list(value):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


def assert_sound(found):
    assert found
    for each in found:
        if isinstance(each, Problem):
            assert each.reason != UNEXPECTED
            continue
        assert each.id and each.turns
        assert len({turn.key for turn in each.turns}) == len(each.turns)
        json.dumps(asdict(each), default=str, ensure_ascii=False, allow_nan=False).encode()


@each_format
@seeded
@given(data=st.data())
def test_any_value_in_any_place_gives_storable_turns_or_a_reason(name, data):
    changed = copy.deepcopy(EXAMPLES[name])
    for _ in range(2):
        holder, key = data.draw(st.sampled_from(list(places(changed))))
        holder[key] = data.draw(any_json)
    assert_sound(results(changed))


@pytest.mark.parametrize("pack", [bytes, gzip.compress, lambda data: zipped({"a": data})])
@seeded
@given(name=st.sampled_from(list(EXAMPLES)), share=st.floats(0, 1), noise=st.binary(max_size=6))
def test_damaged_bytes_never_raise(pack, name, share, noise):
    data = pack(lines(EXAMPLES[name]))
    at = int(share * len(data))
    assert_sound(results(data[:at] + noise + data[at + len(noise) :]))


@pytest.mark.parametrize("name", ["claude-code", "codex", "pi", "gemini-cli"])
@seeded
@given(share=st.floats(0, 1))
def test_a_log_read_while_it_is_written_adds_nothing_that_the_whole_lacks(name, share):
    data = lines(EXAMPLES[name])
    assert turns(data[: int(share * len(data))], data) == turns(data)


@each_format
@seeded
@given(words=st.text(st.characters(exclude_categories=["Cs"]), max_size=30))
def test_typed_words_come_back_exactly(name, words):
    words = f"I said {words}."
    data = lines(EXAMPLES[name]).decode()
    for _ in range(2):
        data = data.replace(escaped(WORDS, _ + 1), escaped(words, _ + 1))
    assert typed(data.encode()) == [words]


def escaped(text, times):
    for _ in range(times):
        text = json.dumps(text)[1:-1]
    return text


@seeded
@given(chunk=st.integers(1, 5000), indent=st.sampled_from([None, 1]))
def test_where_the_reads_fall_makes_no_difference(chunk, indent):
    items = [EXAMPLES["signoff"][0] | {"id": str(n), "n": [1.5e10, True, None]} for n in range(40)]
    data = json.dumps(items, indent=indent, ensure_ascii=False).encode()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(records, "_CHUNK", chunk)
        assert results(data) == transcripts(items)
