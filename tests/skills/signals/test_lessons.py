import pytest

from conversations.transcript import CallStatus
from skills.signals import detector, patterns
from tests.skills.history import agent, edit, harness, sh, talk, task, tool, you


def lessons(*conversations):
    return [lesson.lesson for lesson in patterns.find(conversations)]


def types(conversation):
    return [signal.type for signal in detector.signals_of(conversation)]


@pytest.mark.parametrize(
    ("command", "error", "cure", "lesson"),
    [
        (
            "cargo build",
            "error: failed to open /home/u{n}/.cargo/registry/ab{n}{n}: Permission denied",
            ["CARGO_HOME=/tmp/cargo cargo build"],
            "Set `CARGO_HOME=/tmp/cargo` when you run `cargo`.",
        ),
        (
            "python x.py",
            "bash: line {n}: python: command not found",
            ["python3 x.py"],
            "Use `python3` instead of `python`.",
        ),
        (
            "pytest -q",
            "ModuleNotFoundError: No module named 'django'",
            ["uv run pytest -q"],
            "Use `uv run pytest` instead of `pytest`.",
        ),
        (
            "python bin/x.py",
            "ModuleNotFoundError: No module named 'PIL'",
            ["poetry run python bin/x.py"],
            "Use `poetry run python` instead of `python`.",
        ),
        (
            "rake db",
            "bash: rake: command not found",
            ["nix develop -c rake db"],
            "Use `nix develop -c rake` instead of `rake`.",
        ),
        (
            "docker build .",
            "permission denied while trying to connect to the daemon",
            ["sudo docker build ."],
            "Run `docker build` with `sudo`.",
        ),
        (
            "npm install",
            "npm ERR! code ERESOLVE",
            ["npm install --legacy-peer-deps"],
            "Pass `--legacy-peer-deps` to `npm install`.",
        ),
        (
            "make test",
            "could not connect to server: Connection refused (port 543{n})",
            ["docker compose up -d", "make test"],
            "Run `docker compose up -d` before you run `make test`.",
        ),
        (
            "npm run build",
            'npm error Missing script: "build"',
            ["cd web && npm run build"],
            "Run `npm run build` from `web`.",
        ),
        (
            "docker-compose up -d",
            "bash: docker-compose: command not found",
            ["docker compose up -d"],
            "Use `docker compose` instead of `docker-compose`.",
        ),
        (
            "docker run app",
            "no matching manifest for linux/arm64 in the manifest list entries",
            ["docker run --platform linux/amd64 app"],
            "Pass `--platform linux/amd64` to `docker run`.",
        ),
        (
            "mvn package",
            "Fatal error compiling: invalid target release: 21",
            ["JAVA_HOME=/opt/jdk-21 mvn package"],
            "Set `JAVA_HOME=/opt/jdk-21` when you run `mvn`.",
        ),
        (
            "./gradlew test",
            "bash: ./gradlew: Permission denied",
            ["chmod +x gradlew", "./gradlew test"],
            "Run `chmod +x gradlew` before you run `gradlew test`.",
        ),
        (
            "aws s3 ls",
            "Token has expired and refresh failed",
            ["aws sso login", "aws s3 ls"],
            "Run `aws sso login` before you run `aws s3 ls`.",
        ),
    ],
)
def test_an_error_recovered_from_twice_teaches_what_was_changed(command, error, cure, lesson):
    history = [task(sh(command, error=error.format(n=n)), *cure) for n in (1, 2)]
    assert lessons(*history) == [lesson]
    assert lessons(history[0]) == []
    assert lessons(history[0], history[0]) == []


def test_a_cure_counts_though_the_call_then_met_another_error():
    def attempt():
        return task(
            sh("tox", error="mkdir /var/cache/tox: permission denied"),
            sh("TOX_DIR=/tmp/tox tox", error="1 failed"),
            edit(),
            "TOX_DIR=/tmp/tox tox",
        )

    assert lessons(attempt(), attempt()) == ["Set `TOX_DIR=/tmp/tox` when you run `tox`."]


def test_a_business_tools_error_teaches_the_argument_and_none_of_its_values():
    history = [
        task(
            tool(
                "book", room=f"R{n}0001", day=f"0{n}/05/2026", error=f"Error: bad date 0{n}/05/2026"
            ),
            tool("book", room=f"R{n}0001", day=f"2026-05-0{n}"),
        )
        for n in (1, 2)
    ]
    (found,) = patterns.find(history)
    assert found.lesson == "Give `book` its `day` in the form `YYYY-MM-DD`."
    assert found.problem == "`book` failed with “bad date <date>”."


@pytest.mark.parametrize(
    "calls",
    [
        lambda: [sh("pytest", error="FAILED test_a - AssertionError"), edit(), "pytest -x --lf"],
        lambda: [sh("go build", error="a.go:3:1: undefined: x"), edit(), "go build"],
        lambda: [tool("Edit", error="File has not been read yet."), tool("Read"), edit()],
        lambda: [sh("grep x a", error="Exit code 1"), "grep -i x a"],
        lambda: [tool("Read"), edit(), "git add .", "git commit -m x"],
        lambda: [tool("ExitPlanMode", status=CallStatus.REFUSED), "./tidy.sh"],
        lambda: ["GOOS=linux go build", "GOOS=darwin go build"],
        lambda: [sh("cd a && go build", error="oops"), "cd b && go build"],
    ],
)
def test_ordinary_work_teaches_nothing(calls):
    assert lessons(*(task(*calls()) for _ in range(4))) == []


@pytest.mark.parametrize(
    ("words", "lesson"),
    [
        ("No, use pnpm, not npm.", "Use pnpm, not npm."),
        ("That's wrong. Never commit to main.", "Never commit to main."),
        (
            "no - in this repo migrations go in db/changes",
            "In this repo migrations go in db/changes.",
        ),
        ("Don't edit the generated files by hand", "Don't edit the generated files by hand."),
        ("next time run the linter first", "Next time run the linter first."),
        ("不对，以后都用 pnpm 安装依赖", "以后都用 pnpm 安装依赖。"),
        ("No! Don't apply without asking me.", "Don't apply without asking me."),
        ("no, fixtures go in spec/data", "Fixtures go in spec/data."),
        ("Don't amend commits that are pushed.", "Don't amend commits that are pushed."),
        (
            "Stop adding comments to every line, we don't do that here",
            "Stop adding comments to every line, we don't do that here.",
        ),
        ("you keep forgetting to bump the version", "Remember to bump the version."),
        ("Nope, /v1 is deprecated", "/v1 is deprecated."),
        ("别再自动提交了", "别再自动提交了。"),
        ("no, tests go red now", None),
        ("no errors in the console", None),
        ("no, the flag is deprecated", None),
        ("don't add tests", None),
        ("No, the other file.", None),
        ("no, use port 8081 instead for now", None),
        ("That's wrong, never do that", None),
    ],
)
def test_one_correction_is_a_lesson_if_it_will_apply_again(words, lesson):
    conversation = talk(you("Set it up"), sh("npm install"), agent(), you(words), agent())
    assert "user_correction" in types(conversation)
    assert lessons(conversation) == ([lesson] if lesson else [])


def test_a_correction_says_what_went_wrong_and_what_worked():
    refused = sh("npm install", status=CallStatus.REFUSED)
    conversation = talk(you("Set it up"), refused, you("we use pnpm here"), sh("pnpm install"))
    (found,) = patterns.find([conversation])
    assert "`npm install`" in found.problem
    assert found.fix == "`pnpm install`"


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        ("Sorry for the wait.", "No problem, thanks!"),
        ("Done.", "no worries"),
        ("Anything else?", "No, that's all."),
        ("Do you want insurance?", "No, just the ticket."),
        ("Done.", "I'll have it ready next time."),
        ("Done.", "Now add a test"),
        ("I may fail.", "You never know until you try"),
    ],
)
def test_a_pleasantry_or_an_answer_is_not_a_correction(reply, words):
    assert "user_correction" not in types(talk(you("Hello"), agent(reply), you(words)))


@pytest.mark.parametrize(
    "ending",
    [
        lambda: [sh("make a", error="boom"), harness("[Request interrupted by user]")],
        lambda: [sh("make a", status=CallStatus.CANCELLED)],
        lambda: [sh("make a", error="<tool_use_error>Sibling tool call errored</tool_use_error>")],
        lambda: [tool("Task", error="agent timed out")],
        lambda: [tool("transfer_to_human_agents")],
    ],
)
def test_an_interruption_a_delegation_or_a_cancelled_call_is_not_a_failure(ending):
    assert "task_failure" not in types(talk(you("Build it"), *ending()))


def test_a_task_gives_its_outcome_search_hit_and_rating():
    failed = talk(you("Build it"), sh("rg x"), sh("make a", error="boom"), agent())
    assert {"task_failure", "search_hit", "prompt_quality"} <= set(types(failed))
    assert "task_success" in types(task("make a"))


def test_a_tool_is_preferred_after_three_successes_where_another_failed():
    first = task(sh("npm install", status=CallStatus.REFUSED), "pnpm install")
    assert lessons(first, task("pnpm install")) == []
    assert lessons(first, task("pnpm install"), task("pnpm install")) == [
        "To install dependencies, use `pnpm install` rather than `npm install`."
    ]


def test_a_business_tool_that_stands_in_for_another_is_preferred():
    def switch():
        return task(tool("get_stock", sku="a", error="HTTP 410"), tool("query_stock", sku="a"))

    assert lessons(switch(), switch(), switch()) == [
        "Where you would use `get_stock`, use `query_stock` instead."
    ]


def test_a_browser_is_preferred_where_fetching_is_refused():
    def switch():
        return task(tool("web_fetch", url="u", error="403 Forbidden"), tool("browser", url="u"))

    assert lessons(switch(), switch(), switch()) == [
        "Where you would use `web_fetch`, use `browser` instead."
    ]


def test_asking_for_a_skill_is_no_lesson():
    ask = you("Can you remember how you did that as a skill for next time?")
    assert lessons(talk(you("Set it up"), sh("make a"), agent(), ask)) == []


def test_guidance_needs_three_uses_and_more_than_seventy_percent():
    good = [task("just test") for _ in range(7)]
    bad = [task(sh("just test", error="1 failed")) for _ in range(3)]
    assert lessons(*good[:2]) == []
    assert lessons(*good[:3]) == lessons(*good, *bad[:2]) == ["To run the tests, use `just test`."]
    assert lessons(*good, *bad) == []


def test_a_missing_ability_is_a_wish_and_a_refusal_by_policy_is_not():
    ask = "Can you send me a text message when it is done?"
    cannot = talk(you(ask), agent("I can't send text messages, but I can write a file."))
    may_not = talk(you(ask), agent("I can't send text messages because of our policy."))
    assert lessons(cannot) == ["Missing ability: send text messages."]
    assert lessons(may_not) == []


def test_patterns_match_on_their_key_and_not_on_a_part_of_their_summary():
    history = [task("just test"), task("just test-all"), task("just test-all-slow")]
    assert lessons(*history) == []


@pytest.mark.parametrize(
    ("line", "rule", "message"),
    [
        ("src/{}.py:9:101: E501 Line too long (10{} > 100)", "E501", "Line too long … > 100)"),
        ("{}.go:4:{}: use of `println` is forbidden (forbidigo)", "forbidigo", "use of `println`"),
        (
            "{}.js\n  4:{}  error  Unexpected var, use let instead  no-var",
            "no-var",
            "Unexpected var",
        ),
    ],
)
def test_a_linters_rule_that_is_broken_in_three_conversations_is_a_lesson(line, rule, message):
    history = [
        task(sh("make lint", error=line.format(name, n)))
        for n, name in enumerate(("cart", "till", "shelf"), 1)
    ]
    [lesson] = lessons(*history)
    assert lesson.startswith(f"`make lint` enforces `{rule}`") and message in lesson
    assert lessons(*history[:2]) == []


@pytest.mark.parametrize(
    ("command", "error", "advice"),
    [
        ("ls a/*.md", "zsh: no matches found: a/*.md", "The shell is zsh"),
        ("podman ps", "bash: podman: command not found", "`podman` is not installed"),
    ],
)
def test_an_error_that_shows_how_the_machine_is_set_up_is_a_lesson(command, error, advice):
    history = [task(sh(command, error=error)) for _ in range(2)]
    assert ([text[: len(advice)] for text in lessons(*history)], lessons(history[0])) == (
        [advice],
        [],
    )
