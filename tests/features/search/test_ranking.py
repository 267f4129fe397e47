from collections import Counter
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from conversations.transcript import Origin, ToolCall, Turn
from features.search.index import Entry, Index
from features.search.query import parse
from features.search.ranking import rank
from features.search.segments import COUNT_MASK, TERM_SHIFT, Keywords, Vectors, texts_to_embed
from features.search.snippets import LENGTH, snippet
from foundation.text.embeddings import embed
from foundation.text.terms import term_id, terms

NOW = datetime(2026, 3, 11, 12, tzinfo=UTC)


def entry(key, *turns, days_ago=100, vectors=False):
    turns = [Turn("", Origin.TYPED, turn) if isinstance(turn, str) else turn for turn in turns]
    keywords = Keywords.read(bytes(Keywords.of(turns, NOW - timedelta(days_ago))))
    if not vectors:
        return Entry(key, keywords)
    texts = texts_to_embed(turns)
    rows = dict(zip(texts, embed(list(texts.values())), strict=True))
    return Entry(key, keywords, Vectors.read(bytes(Vectors.of(rows))))


def matches(index, text, now=NOW):
    vector = embed([text])[0] if len(index.vectors) else None
    return rank(index, parse(text, index, now=now), vector, limit=5, least_similarity=0.25)


def found(entries, text, **options):
    return [match.key for match in matches(Index.empty().plus(entries), text, **options)]


@pytest.mark.parametrize(
    ("text", "query"),
    [
        ("The migrations were failing", "migration fails"),
        ("I bought it", "buying"),
        ("Meet me at the Café", "CAFE"),
        ("Ｐｙｔｈｏｎ", "python"),
        ("call parseHTTPResponse here", "response"),
        ("call parseHTTPResponse here", "parsehttpresponse"),
        ("set max_retries", "retry"),
        ("written in C++", "c++"),
        ("我们讨论了数据库迁移的问题", "数据库"),
        ("我养了一只猫", "猫"),
        ("用Redis做缓存", "redis"),
        ("東京でラーメンを食べました", "ラーメン"),
        ("the kubernetes cluster", "kuberentes"),
        ("a plain word", 'word" OR (* NEAR: \\ %'),
    ],
)
def test_keywords_find_other_forms_of_a_word(text, query):
    assert found([entry("other", "Vitamin C, 天气很好"), entry("this", text)], query) == ["this"]


@seed(1)
@settings(max_examples=100, deadline=None, database=None)
@given(st.lists(st.sampled_from([*"aB1 .+é猫のＰ🙂\ud83d", "The", "runs", "XMLFile"])).map("".join))
def test_what_is_indexed_is_exactly_the_terms_of_the_text(text):
    postings = entry("c", text).keywords.postings.tolist()
    indexed = {posting >> TERM_SHIFT: posting & COUNT_MASK for posting in postings}
    assert indexed == Counter(map(term_id, terms(text)))


def test_a_related_word_counts_for_less_than_the_word():
    texts = ["repair the door", "repair the bicycle", "repair the bike"]
    assert found([entry(text, text) for text in texts], "bike repair") == texts[::-1]


def test_words_in_neighbouring_turns_beat_words_far_apart():
    entries = [
        entry("apart", "invoice", "hello", "hello", "rounding"),
        entry("together", "hello", "invoice", "rounding", "hello"),
    ]
    assert found(entries, "invoice rounding") == ["together", "apart"]


def test_meaning_finds_what_shares_no_word_and_nonsense_finds_nothing():
    entries = [
        entry("pet", "My labrador keeps chewing the sofa.", vectors=True),
        entry("tax", "How do I file a quarterly VAT return?", vectors=True),
    ]
    assert found(entries, "dog destroying furniture") == ["pet"]
    assert found(entries, "zxqv wkjh") == []


def test_a_named_date_decides_between_equal_matches():
    entries = [entry(days, "the deploy failed", days_ago=days) for days in (1, 25, 200)]
    assert found(entries, "deploy in February")[0] == 25
    assert found(entries, "deploy")[0] == 1


def test_a_date_alone_lists_that_day_in_the_time_zone_of_the_search():
    entries = [entry(1, "lunch", days_ago=1), entry(2, "dinner", days_ago=2)]
    assert found(entries, "yesterday") == [1]
    assert found(entries, "11 March 2026", now=NOW.astimezone(ZoneInfo("Pacific/Auckland"))) == [1]


def test_tool_calls_are_searched_and_harness_text_is_not():
    call = ToolCall("Bash", {"command": ["make", "lint"]}, "segfault in libfoo")
    entries = [entry("c", Turn("", Origin.TOOL, call=call), Turn("", Origin.HARNESS, "reminder"))]
    assert [found(entries, word) for word in ("lint", "segfault", "reminder")] == [["c"], ["c"], []]


def test_a_match_points_into_the_turn_that_matched():
    long = "Filler sentence here. " * 200 + "The needle is at the end."
    (match,) = matches(
        Index.empty().plus([entry("c", "hello", Turn("", Origin.AGENT, long, id="second"))]),
        "needle",
    )
    assert match.turn_id == "second"
    assert "needle" in long[match.start : match.end]


@pytest.mark.parametrize("gone", ["red", "oak"])
def test_an_index_that_was_changed_equals_one_built_afresh(gone):
    a, b, c = (entry(text, text, f"more {text}", vectors=True) for text in ("red", "tea", "oak"))
    changed = Index.empty().plus([a, b]).plus([c]).without({gone})
    fresh = Index.empty().plus([each for each in (a, b, c) if each.key != gone])
    for name in ("keys", "postings", "passages", "embedded", "vectors"):
        assert np.array_equal(getattr(changed, name), getattr(fresh, name))
    assert matches(changed.without({"red", "tea", "oak"}), "tea") == []


def highlighted(text, query):
    weights = parse(query, Index.empty(), now=NOW).highlighted()
    result = snippet(text, 0, len(text), weights)
    assert "".join(part for part, _ in result.parts()) == result.text
    return result.text, [part for part, marked in result.parts() if marked]


def test_a_snippet_shows_the_densest_stretch():
    text = "A cache. " + "Nothing here. " * 30 + "The Caches\n were  cleared. " + "More. " * 40
    shown, marked = highlighted(text, "clear cache")
    assert marked == ["Caches", "cleared"]
    assert shown[0] == shown[-1] == "…"
    assert len(shown) <= LENGTH + 2


def test_overlapping_n_grams_are_one_highlight():
    assert highlighted("我们讨论了数据库迁移", "数据库")[1] == ["数据库"]


@pytest.mark.parametrize("query", ["last week", "what did we talk about last week?", "in 2019"])
def test_a_date_with_nothing_in_it_finds_nothing(query):
    said = "Last week we talked about the deploy, as in 2019."
    assert found([entry("c", said, days_ago=60, vectors=True)], query) == []


@pytest.mark.parametrize("query", ["zzzqqq", "asdfgh", "aaaa", "xyzzy"])
def test_nonsense_is_near_nothing(query):
    texts = ["zsh -c ls", "sleep 5 && gzip -q xz", "ASCII QR abc aab", "Run xargs on xy.z"]
    assert found([entry(text, text, vectors=True) for text in texts], query) == []
