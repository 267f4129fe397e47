from hypothesis import given, settings
from hypothesis import strategies as st

from conversations.transcript import CallStatus
from skills import document
from skills.mining import procedures, skill_text
from skills.signals import patterns, usage
from tests.skills.history import agent, sh, talk, tool, you

SHELL = "make|go|npx|uv run|python|./a.sh|git|export|cd|A=1|--x|-|''|\"|`|!|---|>|&&|;|\n|\0|$(|/"
TALK = "no,|never|use|not found|save this as a skill|I can't|SKILL.md|\u200b|1.2.3|é|技能"
words = st.lists(st.sampled_from(f"{SHELL}|{TALK}".split("|")), max_size=6).map(" ".join)
values = st.recursive(
    st.none() | st.floats() | words,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(words, inner, max_size=2),
    max_leaves=3,
)
status = st.sampled_from(CallStatus)
turns = st.one_of(
    st.builds(you, words),
    st.builds(agent, words),
    st.builds(sh, words, output=words, status=status),
    st.builds(
        tool, st.sampled_from(["", "pay", "get_x", "Skill"]), a=values, b=values, status=status
    ),
)


@settings(max_examples=40, deadline=None)
@given(st.lists(turns, max_size=10))
def test_any_history_can_be_mined_and_gives_only_valid_skills(some):
    history = [talk(*some) for _ in range(3)]
    patterns.find(history)
    list(usage.usages(history[0]))
    for procedure in procedures.find(history):
        assert document.check_synthesized(skill_text.write(procedure)).grants == []
