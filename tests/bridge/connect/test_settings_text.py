import json
import tomllib
from copy import deepcopy

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from bridge.targets.host_settings import Addition, json_text, toml_text, yaml_text

SERVER = {"command": 'C:\\my "bin"\\signoff', "args": ["mcp"], "env": {"SIGNOFF_HOME": "/dätä"}}
HOOK = {"hooks": [{"type": "command", "command": "run", "timeout": 5}]}


def additions():
    return [
        Addition(["hooks", "Stop"], HOOK, append=True),
        Addition(["hooks", "SessionEnd"], HOOK, append=True),
        Addition(["permissions", "deny"], "Bash(a)", append=True),
        Addition(["permissions", "deny"], "Bash(b)", append=True),
        Addition(["mcp", "servers", "signoff"], SERVER),
    ]


def add_all(text):
    added = []
    for addition in additions():
        if (changed := json_text.add(text, addition)) != text:
            added.append(addition)
        text = changed
    return text, added


def remove_all(text, added):
    for addition in reversed(added):
        text = json_text.remove(text, addition)
    return text


def some(**members):
    return st.fixed_dictionaries({}, optional=members)


rules = st.lists(st.sampled_from(["Bash(a)", "Read(//etc)", "x,]"]), unique=True)
documents = some(
    model=st.text(max_size=5),
    hooks=some(Stop=st.lists(st.just({"hooks": [{"command": "mine"}]}), max_size=1)),
    permissions=some(allow=rules, deny=rules),
    mcp=some(servers=some(other=st.just({"url": "http://x"}))),
)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(
    data=documents,
    indent=st.sampled_from([None, 2, 4, "\t"]),
    newline=st.sampled_from(["\n", "\r\n"]),
    ending=st.sampled_from(["", "\n"]),
)
def test_json_gains_exactly_the_additions_and_is_given_back_byte_for_byte(
    data, indent, newline, ending
):
    text = (json.dumps(data, indent=indent) + ending).replace("\n", newline)
    expected = deepcopy(data)
    for addition in additions()[:4]:
        present = expected.setdefault(addition.keys[0], {}).setdefault(addition.keys[1], [])
        present += [] if addition.value in present else [addition.value]
    expected.setdefault("mcp", {}).setdefault("servers", {})["signoff"] = SERVER
    changed, added = add_all(text)
    assert json.loads(changed) == expected
    assert remove_all(changed, added) == text
    assert json.loads(remove_all(json.dumps(expected, indent=1, sort_keys=True), added)) == data


@pytest.mark.parametrize(
    "text",
    [
        "",
        " \n",
        "{\n}\n",
        "{ /* nothing */ }",
        "{ // nothing\n}",
        "// mine\n{\n  mcp: {servers: {a: {url: 'http://x'},},}, // why\n  hooks: {},\n}\n",
    ],
)
def test_comments_bare_keys_and_trailing_commas_survive(text):
    changed, added = add_all(text)
    assert json_text.load(changed)["mcp"]["servers"]["signoff"] == SERVER
    assert remove_all(changed, added) == text


def test_what_the_person_added_beside_signoffs_entries_stays():
    changed, added = add_all("")
    data = json.loads(changed)
    data["permissions"]["deny"].append("Bash(rm *)")
    data["hooks"]["Stop"][0]["hooks"][0]["timeout"] = 99
    remains = remove_all(json.dumps(data), added)
    assert json.loads(remains) == {"permissions": {"deny": ["Bash(rm *)"]}}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('{\n"a": 1\n"b": 2}', "line 3"),
        ('{"a": ', "ends too early"),
        ("[]", "not an object"),
        ('{"hooks": {"Stop": {}}}', "hooks.Stop is not a list"),
        ('{"mcp": {"servers": {"signoff": 1}}}', "already has"),
        ("[" * 5000, "too deeply"),
    ],
)
def test_json_that_cannot_be_changed_safely_is_refused(text, cause):
    with pytest.raises(ValueError, match=cause):
        add_all(text)


@pytest.mark.parametrize(
    ("syntax", "load", "text"),
    [
        *(
            (toml_text, tomllib.loads, text)
            for text in (
                "",
                'model = "o3" # mine',
                '[mcp_servers.a]\r\ncommand = "a"\r\n\r\n[tui]\r\nx = 1\r\n',
            )
        ),
        *(
            (yaml_text, yaml.safe_load, text)
            for text in (
                "",
                "# only a comment",
                "model: a # mine\r\n",
                "mcp_servers:\nmodel: a\n",
                "mcp_servers: {} # none\n",
                "mcp_servers: {a: {url: x}}\n",
                "mcp_servers:\n    # mine\n    a:\n        url: x\n# model\nmodel: a\n",
            )
        ),
    ],
)
def test_toml_and_yaml_gain_the_server_and_are_given_back_byte_for_byte(syntax, load, text):
    addition = Addition(["mcp_servers", "signoff"], SERVER)
    changed = syntax.add(text, addition)
    expected = load(text) or {}
    expected["mcp_servers"] = (expected.get("mcp_servers") or {}) | {"signoff": SERVER}
    assert load(changed) == expected
    assert syntax.remove(changed, addition) == text


@pytest.mark.parametrize("others", [{}, {"a": {"url": "x"}}, {"z": {"url": "x"}}])
def test_the_server_is_taken_back_after_hermes_rewrote_its_settings(others):
    addition = Addition(["mcp_servers", "signoff"], SERVER)
    data = yaml.safe_load(yaml_text.add("model: a\n", addition))
    data["mcp_servers"] |= others
    remains = yaml.safe_load(yaml_text.remove(yaml.dump(data), addition))
    assert remains == {"model": "a"} | ({"mcp_servers": others} if others else {})


def test_the_server_is_taken_back_after_codex_added_to_its_table():
    addition = Addition(["mcp_servers", "signoff"], SERVER)
    text = toml_text.add('model = "o3" # mine\n', addition) + 'X = "1"\n\n[tui]\nx = 1\n'
    remains = toml_text.remove(text, addition)
    assert tomllib.loads(remains) == {"model": "o3", "tui": {"x": 1}}
    assert "# mine" in remains


@pytest.mark.parametrize(
    "text",
    [
        "",
        "plugins:\n  disabled: [a]\n",
        "plugins:\n  enabled: []  # None yet\n",
        "plugins: {enabled: [a, b]}",
        "plugins:\n  enabled:\n  - a  # Mine\n  - b\n",
        "plugins:\r\n  enabled:\r\n    - a\r\nmcp_discovery_timeout: 2\r\n",
    ],
)
def test_yaml_gains_an_element_and_a_default_and_loses_them_again(text):
    syntax = yaml_text
    element = Addition(["plugins", "enabled"], "signoff", append=True)
    default = Addition(["mcp_discovery_timeout"], 10)
    changed = syntax.add(syntax.add(text, element), default)
    assert yaml.safe_load(changed)["plugins"]["enabled"][0] == "signoff"
    assert yaml.safe_load(changed)["mcp_discovery_timeout"] == (2 if "timeout" in text else 10)
    assert syntax.remove(syntax.remove(changed, default), element) == text
    rewritten = syntax.remove(yaml.safe_dump(yaml.safe_load(changed)), element)
    assert "signoff" not in rewritten
