import pytest

from foundation.errors import InvalidError
from learning.review.kinds import kind_named
from learning.review.models import Item


@pytest.mark.parametrize(
    ("kind", "text", "sentence"),
    [
        ("lesson", "x" * 7000, "“Lesson” is too long. Shorten it to 2000 characters or fewer."),
        ("lesson", "What went wrong: all", "“Lesson” is empty. Fill it in."),
        ("preference", "x" * 600, "“Preference” is too long. Shorten it to 512 characters or"),
        ("scenario", "Ship\nTag\n" + "x" * 501, "Entry 2 of “Playbook” is too long."),
        ("scenario", "Ship" + "\nTag" * 31, "“Playbook” has too many entries. Keep 30 or fewer."),
        ("scenario", "description: Ship\nid: a b", "“Id” has a character that it can't hold."),
        ("scenario", "description: Ship\nsteps: [a]", "“steps” is not a known field. Take it out."),
        ("methodology", "text: [a, b]", "“Rule” must be text."),
    ],
    ids=range(8),
)
def test_what_is_refused_is_said_in_a_sentence(kind, text, sentence):
    with pytest.raises(InvalidError) as refused:
        kind_named(kind).parse(text)
    assert str(refused.value).startswith(sentence)


@pytest.mark.parametrize(
    ("fields", "guessed"),
    [
        ({"text": "Never push to main."}, "hard_constraint"),
        ({"text": "Keep answers short."}, "personal_style"),
        ({"text": "Prefer small commits."}, "behavioral_preference"),
        ({"text": "Never push to main.", "type": "behavioral_preference"}, "behavioral_preference"),
        ({"text": "French, please.", "target": "tag:language:", "value": "fr"}, "hard_constraint"),
    ],
)
def test_the_type_of_a_preference_is_guessed_unless_it_is_chosen(web, fields, guessed):
    web.post("/knowledge/preference/add/", {"type": "", **fields})
    assert Item.objects.get().facet == guessed


def test_a_new_skill_can_be_given_its_name_and_its_use(web):
    fields = {"text": "1. Test\n2. Build", "name": "Ship it", "description": "Before a release."}
    web.post("/knowledge/skill/add/", fields)
    skill = Item.objects.get().head.payload
    assert (skill.name, skill.description) == ("ship-it", "Before a release.")
    whole = web.post("/knowledge/skill/add/", fields | {"text": skill.source})
    assert "has its own name and description" in whole.text


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["audit-memory", "~code/shop"], "Did you mean ~/code/shop?"),
        (["import", "~code/shop"], "Did you mean ~/code/shop?"),
        (["target", "add", "markdown", "~code/notes.md"], "Did you mean ~/code/notes.md?"),
        (["target", "add", "markdown", "http://localhost/hook"], "add a webhook"),
        (["target", "add", "skills", "HTTPS://localhost/hook"], "add a webhook"),
        (["target", "add", "markdown", "file:///notes.md"], "Give a path on this computer"),
    ],
)
def test_what_only_looks_like_a_path_is_refused(cli, arguments, cause, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = cli(*arguments)
    assert result.exit_code != 0
    assert cause in " ".join(result.output.split())
    assert not list(tmp_path.iterdir())
