import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.extraction import label_of, labelled_messages
from foundation.text.embeddings import DEFAULT_MODEL, EmbeddingUnavailableError
from foundation.text.model_files import locate
from profiles.statements import classifier
from profiles.statements.extract import StatementFinder
from profiles.statements.values import Category, FactClaim, PreferenceClaim, PreferenceType, Source
from tests.helpers import need


def read(text, **options):
    return StatementFinder(use_model=False, **options).read(text)


@pytest.fixture(scope="module")
def model():
    try:
        classifier.probabilities(["I like tea"])
    except EmbeddingUnavailableError as error:
        need(False, str(error))


def test_a_copy_of_the_model_in_a_folder_serves_the_classifier(model, monkeypatch):
    folder = str(locate(DEFAULT_MODEL)[0].parent)
    monkeypatch.setenv("SIGNOFF_EMBEDDING_MODEL", folder)
    assert classifier.model_name() == folder


def test_rules_alone_read_every_labelled_message_rightly():
    assert [(text, label_of(read(text))) for text, _ in labelled_messages()] == labelled_messages()


def test_the_classifier_agrees_with_the_labelled_messages(model):
    wrong = [
        text
        for text, label in labelled_messages()
        if label_of(StatementFinder().read(text)) != label
    ]
    assert len(wrong) <= 2, wrong


def test_the_classifier_takes_a_life_event_and_leaves_a_step_of_the_work(model):
    assert [
        one.text for one in StatementFinder().read("I spent a year in Peru. I rebuilt the image.")
    ] == ["Spent a year in Peru"]


@pytest.mark.parametrize(
    "typed",
    ["I have really grown fond of them", "It gives me strength", "I went hiking last weekend"],
)
def test_what_points_elsewhere_or_soon_passes_is_no_candidate(typed):
    assert not list(StatementFinder().candidates(typed))


@pytest.mark.parametrize(
    ("typed", "quote", "text"),
    [
        ("Hi! btw I live in Lisbon, can you help?", "I live in Lisbon", "Lives in Lisbon"),
        ("I’m allergic to my cat.", "I’m allergic to my cat.", "Is allergic to their cat"),
        ("I love tea and I don't like milk", None, "Loves tea and doesn't like milk"),
        ("I like to read and play chess", None, "Likes to read and play chess"),
        ("I usually study when I am tired", None, "Usually studies when they are tired"),
        ("No. From now on use pnpm. It broke.", "From now on use pnpm.", "Use pnpm"),
        ("Could you always reply in French?", None, "Always reply in French"),
        ("I never want you to push to main", None, "Never push to main"),
        ("对了，我住在上海，帮我查天气", "我住在上海", "住在上海"),
        ("I moved to Lisbon last month", None, "Lives in Lisbon"),
        ("我上个月搬到深圳了", None, "住在深圳"),
        ("Hello,\r\nI\u00a0live in Oslo.\r\n", "I\u00a0live in Oslo.", "Lives in Oslo"),
        ("I do like jazz", None, "Likes jazz"),
        ("No emojis. Ever.", None, "No emojis"),
        ("I'd rather you kept replies short", None, "Keep replies short"),
        ("I'd rather you used lists than tables", None, "Use lists rather than tables"),
        ("I no longer live in Berlin", None, "No longer lives in Berlin"),
        ("I kind of like slow travel", None, "Kind of likes slow travel"),
        ("I left and now I work at Figma", "I work at Figma", "Works at Figma"),
        ("My partner and I moved to Utrecht", None, "Lives in Utrecht"),
        ("Engineer here.", None, "Is an engineer"),
        ("I use a wheelchair, so it needs a lift", "I use a wheelchair", "Uses a wheelchair"),
        ("Rule for this repo: no default exports", None, "No default exports"),
        ("本人坐标成都，求推荐", "本人坐标成都", "坐标成都"),
        ("以後請用中文回覆", None, "用中文回覆"),
    ],
)
def test_a_statement_has_its_exact_quote_and_a_text_for_agents(typed, quote, text):
    (found,) = read(typed)
    assert (typed[found.start : found.end], found.text) == (quote or typed, text)


@pytest.mark.parametrize(
    ("typed", "claim"),
    [
        ("I moved to Lisbon", FactClaim(Category.CONTEXT, "location", Source.CORRECTED)),
        ("I'm new to Rust", FactClaim(Category.EXPERTISE, "experience")),
        ("I'm a visual learner", FactClaim(Category.STYLE, "learning style")),
        ("My favourite colour is red", FactClaim(Category.PREFERENCE, "favorite color")),
        ("As a nurse, what do I pack?", FactClaim(Category.CONTEXT, "occupation", Source.INFERRED)),
        ("Call me Sam", PreferenceClaim(PreferenceType.PERSONAL_STYLE, standing=True)),
        ("I prefer short answers", PreferenceClaim(PreferenceType.PERSONAL_STYLE)),
        ("Never push to main", PreferenceClaim(PreferenceType.HARD_CONSTRAINT, standing=True)),
        ("Always run the linter", PreferenceClaim(PreferenceType.BEHAVIORAL, standing=True)),
    ],
)
def test_a_statement_is_one_fact_or_one_preference(typed, claim):
    assert [found.claim for found in read(typed)] == [claim]


@pytest.mark.parametrize(
    ("typed", "project_only"),
    [
        ("Always run make lint first", True),
        ("In this repo, always reply in German", True),
        ("Always run the linter, in all my projects", False),
        ("Always reply in German", False),
        ("I live in Oslo", False),
    ],
)
def test_a_rule_about_the_work_stays_in_its_project(typed, project_only):
    assert [found.project_only for found in read(typed)] == [project_only]


def test_role_play_lasts_until_the_person_ends_it():
    reader = StatementFinder(use_model=False)
    reader.skip("Let's role-play a job interview.")
    assert reader.read("I work at Initech.") == []
    assert [one.text for one in reader.read("Out of character: I live in Oslo.")] == [
        "Lives in Oslo"
    ]


def test_words_before_pasted_text_are_still_the_persons_own():
    found = read("I live in Oslo. Translate this:\nI live in Rome.")
    assert [one.text for one in found] == ["Lives in Oslo"]


def test_a_missing_model_is_reported_and_rules_go_on(monkeypatch):
    def missing(*args, **kwargs):
        raise EmbeddingUnavailableError("The hub can't be reached.")

    monkeypatch.setattr(classifier, "embed", missing)
    reader = StatementFinder()
    assert [one.text for one in reader.read("I love sailing.")] == ["Loves sailing"]
    assert reader.model_error == "The hub can't be reached."


PIECES = [
    "I ",
    "my ",
    "live in ",
    "am ",
    "always ",
    "use ",
    ", ",
    ". ",
    "\n",
    "İ",
    "我",
    "以后",
    "叫我",
    "，",
    '"',
    "```",
    "X",
    "and ",
    ":",
    "?",
    "love ",
    "I'm Al",
]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=14).map("".join))
def test_any_text_gives_quotes_that_lie_within_it(text):
    for found in read(text):
        assert 0 <= found.start < found.end <= len(text)
        assert found.text
