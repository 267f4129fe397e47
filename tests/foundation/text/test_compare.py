import numpy as np
import pytest

from foundation.errors import SetupError
from foundation.text.compare import Comparer, Relation, compare

CASES = {
    Relation.SAME: """
        I live in Lisbon. | Lives in Lisbon
        The user lives in Lisbon | lives in  LISBON!
        From now on, always use pnpm | Use pnpm.
        Don't use emojis | Never use emojis
        I have two cats | Has two cats
        Prefers tea over coffee | Would rather have tea than coffee
        我住在上海 | 住在上海。
    """,
    Relation.PARAPHRASE: """
        Don't use semicolons in JavaScript | Avoid semicolons in JS
        Lives in Lisbon | Is based in Lisbon, Portugal
        Lives in Lisbon | Moved to Lisbon last year
        Keep answers short | Prefers concise replies
        Keep answers short | Don't write long answers
        Is allergic to peanuts | Has a peanut allergy
        Prefers pnpm over npm | Use pnpm instead of npm
        Use pnpm | Use pnpm, never npm
        Ask before pushing | Never push without asking
        Run lint before tests | Run tests after lint
        Loves hiking | Enjoys hiking
        Hates cilantro | Can't stand cilantro
        Prefers dark mode | Really likes dark themes
        Is vegetarian | Follows a vegetarian diet
        Has a cat named Miso | Their cat is called Miso
        Never push to main | Don't push directly to the main branch
        Never use emojis | No emojis in your replies
        回答要简洁 | 回复尽量简短
        喜欢爬山 | 很爱徒步
    """,
    Relation.CONTRADICTION: """
        Use tabs | Indent with spaces
        Uses a MacBook | Uses Windows
        Uses Linux | Uses Windows
        Works at Acme | Left Acme
        Works at Acme | Joined Globex
        Is vegetarian | Eats meat now
        Write commit messages in English | Write commit messages in German
        Prefers pnpm over npm | Prefers npm over pnpm
        Prefers tea to coffee | Prefers coffee to tea
        Use pnpm, never npm | Install packages with npm
        Use pnpm | Use yarn
        Uses Vim | Switched from Vim to Emacs last year
        Uses Vim | Has switched to Emacs
        Is single | Got married last month
        Is an accountant from Ohio | Is a teacher now
        Has lived in Osaka since 2019 | Lives in Kyoto
        Lives in Berlin | I moved to Lisbon
        Lives in New York | Lives in New Delhi
        Works at Initech | Works for Globex now
        Works at GitHub | Works at Figma
        Is a nurse | Works as a teacher
        Call me Sam | Call me Alex
        My favourite colour is green | Blue is my favorite color
        Is 34 years old | Turned 35
        Likes coffee | Doesn't like coffee
        Likes coffee | Hates coffee
        Eats meat | No longer eats meat
        Is vegetarian | Is not vegetarian anymore
        Lives in Berlin | No longer lives in Berlin
        Has a dog | Doesn't have a dog
        Keep answers short | Give detailed answers
        Reply in English | Always answer in French
        Indent with 2 spaces | Indent with four spaces
        Use tabs for indentation | Indent with spaces
        Run lint before tests | Run tests before lint
        Ask before pushing | Push without asking
        Always add comments | Never add comments
        RSI above 70 means overbought | RSI above 70 means oversold
        RSI > 70 means overbought | RSI < 70 means overbought
        A flaky test passes on a rerun | A flaky test does not pass on a rerun
        Use tabs for indentation | Indent with 4 spaces
        Write comments in English | Write comments in Chinese
        提交信息用英文 | 提交信息用中文
        Has one cat | Has two cats
        Is new to Rust | Is an expert in Rust
        Works as an engineer at Initech | Works at Globex
        Owns 2 bikes | Owns 3 bikes
        Use Python 3.11 | Use Python 3.12
        The dev server runs on port 3000 | The dev server runs on port 8080
        住在北京 | 我搬到上海了
        喜欢吃辣 | 不喜欢吃辣
        用中文回答 | 请用英文回复
        用 pnpm，不要用 npm | 用 npm，不要用 pnpm
    """,
    Relation.UNRELATED: """
        Works at Acme | Left Globex
        Keep browser tabs open | Indent with spaces
        Is vegetarian | Cooks meat for their dog
        Uses Windows | Prefers aisle seats
        Likes cats | Likes dogs
        Lives in Oslo | Moved to Vitest
        Likes dogs | Has a dog
        Dislikes dogs | Has a dog
        Is allergic to peanuts | Is allergic to shellfish
        Lives in Lisbon | Was born in Porto
        Lives in Lisbon | Their sister lives in Porto
        Speaks French | Speaks German
        Knows C++ | Knows C#
        Knows vim | Knows emacs
        Use tabs in Go | Use spaces in Python
        Never commit to main | Commit after each step
        Never commit | Write commit messages in English
        Dislikes coffee | Works at a coffee shop
        Has 2 dogs | Has 3 children
        Is a nurse | Is a big fan of jazz
        RSI above 70 means overbought | RSI below 30 means oversold
        Is new to Rust | Loves Rust
        Uses uv | Writes poetry
        Likes documentaries about space | Prefers tabs over spaces
        Writes TypeScript | Never use any in TypeScript
        Comes from a big family | Is from Peru
        Owns locker number 12 | Owns locker number 31
        Visited Paris in 2019 | Visited Paris in 2023
        Loves Portal 1 | Loves Portal 2
        喜欢猫 | 喜欢狗
        特别喜欢猫 | 对花生过敏
    """,
}


@pytest.mark.parametrize(
    ("pair", "expected"),
    [
        (line.strip(), relation)
        for relation, rows in CASES.items()
        for line in rows.strip().split("\n")
    ],
)
def test_statements_relate_the_same_way_in_either_order(pair, expected):
    first, second = pair.split(" | ")
    assert (compare(first, second), compare(second, first)) == (expected, expected)


def identical(texts):
    return np.ones((len(texts), 1), dtype=np.float32)


def test_identical_embeddings_never_make_a_repeat_or_hide_a_contradiction():
    comparer = Comparer(identical)
    assert comparer.compare("pnpm over npm", "npm over pnpm") is Relation.CONTRADICTION
    assert comparer.compare("Visited Paris", "Visited Rome") is Relation.UNRELATED
    assert comparer.compare("Has a red sofa", "Has a red couch") is Relation.PARAPHRASE


def test_a_missing_model_leaves_the_words_to_decide():
    def missing(texts):
        raise SetupError("No model.")

    assert Comparer(missing).compare("Has a red sofa", "Has a red couch") is Relation.UNRELATED


def test_pairs_finds_what_comparing_everything_with_everything_finds():
    texts = [
        side.strip()
        for rows in CASES.values()
        for line in rows.strip().split("\n")
        for side in line.split("|")
    ]
    comparer = Comparer()
    everything = {
        (earlier, index, relation)
        for index, text in enumerate(texts)
        for earlier, relation in comparer.matches(text, texts[:index])
    }
    assert set(comparer.pairs(texts)) == everything


def test_documents_can_be_near_copies_but_never_contradict():
    document = " ".join(f"Run step {number} of the release." for number in range(60))
    assert compare(document, document + " Never skip one.") is Relation.PARAPHRASE
    assert compare(document, "Never run a step of the release") is Relation.UNRELATED
