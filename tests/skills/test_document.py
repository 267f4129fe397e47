import pytest
import skills_ref

from foundation.errors import InvalidError
from skills import document
from skills.library.names import from_words


def source(front="", body="Do it."):
    return f"---\nname: tidy\ndescription: Use to tidy.\n{front}---\n{body}\n"


@pytest.mark.parametrize(
    ("name", "description"),
    [
        ("Tidy Up!", 'Say "x": y --- z #1'),
        ("整理", "整理文件" * 100),
        ("no", "- a\n" * 200),
        ("1" * 99, "é"),
    ],
)
def test_whatever_is_built_passes_the_reference_validator(tmp_path, name, description):
    text = document.build(name, description, "Body")
    skill = document.parse(text)
    (tmp_path / skill.name).mkdir()
    (tmp_path / skill.name / "SKILL.md").write_text(text, encoding="utf-8")
    assert skills_ref.validate(tmp_path / skill.name) == []
    assert len(skill.description) <= 256


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (source("allowed-tools: Bash\n"), "allowed-tools"),
        (source("hooks:\n  a: b\n"), "hooks"),
        (source(body="Now !`id`"), "embedded shell command"),
        (source(body="```!\nid\n```"), "embedded shell command"),
        (source(body="x" * 17000), "16,384"),
        (source("version: 2\n"), "under metadata"),
        (source("metadata: {a: b}\n"), "without"),
        ("---\nname: tidy\n---\n", "no description"),
        ("---\nname: tidy\n", "front matter"),
    ],
)
def test_a_synthesized_skill_is_refused_with_the_cause(text, cause):
    with pytest.raises(InvalidError, match=cause):
        document.check_synthesized(text)


def test_a_published_skill_may_be_large_and_have_other_keys():
    text = "\ufeff" + source("version: 2\nnote: a: b\n", "x" * 40000).replace("\n", "\r\n")
    assert document.parse(text).front["version"] == "2"


def test_plain_words_become_a_skill_that_keeps_them():
    words = "To cut a release: bump the version, then tag it. Never skip the changelog."
    skill = document.parse(from_words(words))
    assert (skill.name, skill.body.strip(), skill.synthesized) == ("cut-release", words, False)


def test_the_digest_ignores_line_endings_only():
    assert document.digest(source()) == document.digest(source().replace("\n", "\r\n"))
    assert document.digest(source()) != document.digest(source(body="Do that."))


@pytest.mark.parametrize(
    "words",
    [
        "1. Run the tests\n2. Build the image",
        "1. Run the tests / 2. Build the image",
        "Steps:\n\n1) Run the tests. They are quick.\n   Mind the flaky one.\n2) Build the image.",
        "Step 1: Run the tests; Step 2: Build the image",
        "- [ ] Run the tests\n- [ ] Build the image",
    ],
)
def test_a_list_of_steps_is_named_for_its_steps(words):
    skill = document.parse(from_words(words))
    assert skill.name == "run-tests-build-image"
    assert skill.description == "Run the tests, then build the image."
    assert skill.body.strip() == words


@pytest.mark.parametrize("words", ["1.", "1. 2. 3.", "- 42", "Steps:", "```"])
def test_steps_with_no_words_are_refused(words):
    with pytest.raises(InvalidError, match="needs some words"):
        from_words(words)


def test_a_number_among_chinese_words_is_not_a_name():
    assert document.parse(from_words("1、运行 3 个测试\n2、构建镜像")).name.startswith("skill-")
