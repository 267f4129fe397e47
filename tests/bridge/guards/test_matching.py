import pytest
from hypothesis import given
from hypothesis import strategies as st

from bridge.guards import plain
from bridge.guards.kind import Guard, GuardKind
from bridge.guards.matcher import Call
from foundation.errors import InvalidError


def stops(line, command="", unless="", path=""):
    guard = Guard.of("", command=command, unless=unless, path=path).model_dump()
    return any(not deed.is_allowed for deed in Call("/work/shop", line).deeds(guard))


DOING = [
    *("@", "cd app && @", "true; @ || true", "echo a | @", "@ &", "(@)", "{ @; }", "! @"),
    *("A=1 B='x y' @", "env -i -u HOME A=1 @", "sudo -E -u ana @", "/usr/bin/env @", "time -p @"),
    *("timeout -k 5 1m @", "nohup nice -n 5 @ > out 2>&1", "command @", "exec @", "/opt/bin/@"),
    *("echo a | xargs -I{} -n 1 @", r"find . -name a -exec @ \;", "watch -n 5 '@'", 'eval "@"'),
    *(
        "bash -lc '@'",
        "/bin/sh -e -c 'cd a; @'",
        "bash -euo pipefail -c '@'",
        "zsh -c \"sh -c '@'\"",
    ),
    *("echo $(@)", 'echo "at $(@)"', "URL=$(@)", "echo `@`", 'echo "`@`"', "diff <(@) a"),
    *("echo $(echo $(@))", "echo ${A:-$(@)}", "a=($(@))", "for a in $(@); do :; done", "\\@"),
    *("if @; then :; fi", "for a in b; do\n  @\ndone", "case a in a) @;; esac", "f() { @; }; f"),
    *("case a in\n b) :;;\n a|c) @;;\nesac", "case a in a) :;; esac; @", "[[ -f a && -f b ]] && @"),
    *("bash <<'EOF'\n@\nEOF", "bash <<< '@'", "cat <<EOF\nIt's $(@)\nEOF", "cat <<A\nb\nA\n@"),
    *("# It's time\n@", "echo $'it\\'s'; @", "echo $((1<<2)); @", "echo $(: # it's\n); @", "> a @"),
    "@ --title 'Use --draft' --body \"$(cat <<'EOF'\nIt's no (draft: -d\nEOF\n)\"",
    *("@ --title --draft", "@ -b -d", "@ --draft=false", "@ -- --draft", "@ # --draft", "@; ls -d"),
    *("gh -R a/b pr create", "gh pr --repo a/b create", "gh pr \\\n  create", "gh 'pr' \"create\""),
]
SPEAKING = [
    *("git commit -m '@'", 'git commit -m "Run @; @"', "git commit -m 'Run `@` or $(@)'", "# @"),
    *("ls # ; @", "grep -rn '@' .", "rg @", "echo @", 'echo "\\$(@)"', "echo $'a\\'; @'", "a=(@)"),
    *(
        "cat <<EOF\n@\nEOF",
        "cat <<'EOF'\n$(@)\nEOF",
        "cat <<-EOF\n\t@\n\tEOF",
        "cat <<A <<B\nA\n@\nB",
    ),
    *("cat > a.yml <<EOF\n  cat <<EOF\n  EOF\n@\nEOF", "python - <<EOF\n@\nEOF", "cat <<< '@'"),
    "git commit -m \"$(cat <<'EOF'\nDon't run `@`)\n@\nEOF\n)\"",
    'git commit -m "$(cat <<\\END-OF\n@\nEND-OF)"',
    *("bash -c 'echo @'", "bash run.sh -c '@'", "bash a.sh <<< '@'", "command -v @", "man @"),
    *("gh pr list", "gh pr view create", "gh issue create", "gh help pr create", "@ --help"),
    *("ugh pr create", "gh pr create-all", "alias p='@'", "echo a | xargs echo @", "ssh a '@'"),
    *("@ --draft", "@ -d", "@ -fd", "@ -f -d", "@ --title a --draft=true", "@ \\\n  --draft"),
    "@ --body \"$(cat <<'EOF'\nIt's \"new)\nEOF\n)\" --draft",
]


def test_the_action_matches_however_it_is_run_and_a_mention_never_does():
    def stopped(line):
        return stops(line.replace("@", "gh pr create"), "gh pr create", "--draft -d")

    assert [line for line in DOING if not stopped(line)] == []
    assert [line for line in SPEAKING if stopped(line)] == []


@pytest.mark.parametrize(
    ("command", "wrong", "right"),
    [
        (
            "git push --force|-f",
            "git -C x -c a=b push -f; git --no-pager push a b --force; git push -uf a",
            "git push --force-with-lease; git push -- -f; git -C push add -f; git stash push -f",
        ),
        (
            "git stash",
            "git stash; git stash -u; git --git-dir=a stash push; git --work-tree a stash",
            "git commit -m stash; git --no-pager log stash; git -C stash status; git help stash",
        ),
        (
            "git commit --no-verify|-n",
            "git commit -anm a; git commit -m a -n",
            "git commit -m -n; git commit -am --no-verify; git commit -mnew; git commit -m'a n'",
        ),
        (
            "git checkout main",
            "git checkout main; git checkout -q main",
            "git checkout -b a main; git checkout main2; git checkout origin/main",
        ),
        ("git push origin main", "git push -u origin main", "git push origin mainline"),
        ("git add docs/*", "git add a ./docs/b.md; git add -f docs/", "git add a; git diff docs/a"),
        ("rm -rf", "rm -fr a; rm -r -f a; sudo rm -rvf a", "rm -r a; rm -f a; rm -- -rf"),
        ("go test -c", "go test -c", "go test -race; go test -count=1"),
        ("curl -X=POST", "curl -X POST a; curl -sXPOST a", "curl -X GET POST"),
        ("pip install", "pip install a; .venv/bin/pip -q install a", "uv pip install a; pip list"),
        ("npm", "npm; C:/node/npm.exe i; sudo npm i", "pnpm i; which npm; cat npm; npm() { :\n}"),
        ("npm install", "npm --prefix a install", "npm run install; npm view install"),
        ("npm test --watch", "npm test -- --watch", "npm test"),
        ("docker compose down -v", "docker compose -f a.yml down -v", "docker compose up -v down"),
        ("sudo", "sudo ls; env A=1 sudo ls", "ls sudo"),
    ],
)
def test_flags_and_subcommands_are_read_as_the_program_reads_them(command, wrong, right):
    assert [line for line in wrong.split("; ") if not stops(line, command)] == []
    assert [line for line in right.split("; ") if stops(line, command)] == []


def test_a_plain_write_is_an_edit_and_reading_is_not():
    writing = [
        *("echo a > @", "echo a >>@", "ls &> ./@", "> @", "cat <<A > @\nb\nA", "ls | tee -a b @"),
        *("sed -i s/a/b/ @", "sed -i '' -e s/a/b/ @", "sed -Ei.bak s/a/b/ @", "perl -pi -e a @"),
        *("cp a @", "mv a @", "mv @ a", "rm -f @", "git rm @", "touch @", "truncate -s 0 @"),
        *("dd if=a of=@", "cp /tmp/schema.sql db/", "cp -t db a/schema.sql", "sudo tee $PWD/@"),
        *(
            "cd db && echo > schema.sql",
            "cd a; rm ../@",
            "(cd a); rm @",
            "sh -c 'ls > /work/shop/@'",
        ),
        *(
            "{ ls; } > @",
            "apply_patch <<'A'\n*** Begin Patch\n*** Update File: @\n*** End Patch\nA",
        ),
    ]
    reading = [
        *(
            "cat @",
            "cat < @ > a",
            "cp @ a",
            "cp @ /tmp/",
            "sed -n p @",
            "sed -i -f @ a",
            "ls @ 2>&1",
        ),
        *(
            "echo '> @'",
            "git rm --cached @",
            "git add @",
            "cd a && rm @",
            "touch -r @ a",
            "rm @.bak",
        ),
        *("cat <<A\nrm @\nA", "[[ a > @ ]]", "rm /work/blog/@", "rm a/@", "perl -Mstrict -ne a @"),
    ]
    guarded = "db/schema.sql"
    assert [a for a in writing if not stops(a.replace("@", guarded), path=guarded)] == []
    assert [a for a in reading if stops(a.replace("@", guarded), path=guarded)] == []


@pytest.mark.parametrize(
    ("glob", "inside", "outside"),
    [
        ("*.lock", "uv.lock a/b/uv.lock /tmp/a.lock", "uv.lock.md lock"),
        ("vendor/", "vendor/a a/vendor/b/c", "vendor vendors/a /vendor/a"),
        ("db/*.sql", "db/a.sql /work/shop/db/a.sql a/../db/a.sql", "db/b/a.sql a/db/a.sql"),
        ("src/gen/**", "src/gen/a src/gen/a/b", "src/gen src/general/a"),
        ("**/migrations/0001_*", "migrations/0001_a a/b/migrations/0001_a", "migrations/0002_a"),
        ("/README.md", "README.md", "docs/README.md"),
        ("./.env", ".env", "a/.env .envrc"),
        ("/etc/*", "/etc/hosts", "/var/etc/a"),
        ("~/.ssh/*", "~/.ssh/config", ".ssh/config"),
        ("app/[id].tsx", "app/[id].tsx", "app/id.tsx"),
        ("*/db/[0-9]?.{sql,py}", "a/db/01.sql a/b/db/12.py", "a/db/a1.sql a/db/01.js"),
    ],
)
def test_a_glob_is_read_as_in_gitignore(glob, inside, outside):
    guard = Guard.of("", path=glob).model_dump()
    paths = [*inside.split(), *outside.split()]
    assert [p for p in paths if Call("/work/shop", paths=[p]).deeds(guard)] == inside.split()


PIECES = [*"'\"`\\$(){}<>|&;#=\n -", "<<", "$(", "[[", "case ", " in ", "bash -c ", "sudo ", "cp "]


@given(st.lists(st.sampled_from([*PIECES, "a", "-t", "sed -i ", "git ", "cd "])).map("".join))
def test_any_line_can_be_read(line):
    assert not stops(line, "gh pr create") and not stops(line, path="b")


def test_a_line_that_nests_without_end_is_read():
    assert stops("echo " + "$(" * 2000 + ")" * 2000 + "; " + "sudo " * 2000 + "a; npm i", "npm")


@pytest.mark.parametrize(
    "given",
    [
        *({}, {"command": "a", "path": "b"}, {"path": "a", "unless": "b"}, {"path": "**/*"}),
        *({"command": words} for words in ("*", "--force", "a && b", "a | b", "a > b", "a\u202eb")),
        {"command": "git push -f", "unless": "-f"},
        {"command": "gh auth ghp_" + "a1B2c3" * 6},
    ],
)
def test_a_guard_that_means_nothing_is_refused(given):
    with pytest.raises(InvalidError):
        Guard.of("", **given)


PLAIN = {
    "Open pull requests as drafts.": "Stop `gh pr create` without `--draft` or `-d`",
    "Always use `gh pr create --draft`": "Stop `gh pr create` without `--draft` or `-d`",
    "Always run `go test` with `-race`.": "Stop `go test` without `-race`",
    "Never run `gh api` without --paginate": "Stop `gh api` without `--paginate`",
    "From now on, never use npm in this repo.": "Stop `npm`",
    "Use pnpm, not npm": "Stop `npm`",
    "Use `uv add` instead of `pip install`.": "Stop `pip install`",
    "Don’t force-push. It loses work.": "Stop `git push --force|-f`",
    "Never run git push --force": "Stop `git push --force|-f`",
    "Do not amend commits; make a new one.": "Stop `git commit --amend`",
    "Never edit `db/schema.sql` by hand": "Stop edits of `db/schema.sql`",
    "Do not modify files in vendor/.": "Stop edits of `vendor/`",
    "Don't touch package-lock.json.": "Stop edits of `package-lock.json`",
    "不要用 npm，用 pnpm。": "Stop `npm`",
    "禁止修改 `db/schema.sql`": "Stop edits of `db/schema.sql`",
    "Never run `git push` unless asked.": "",
    "Don't open pull requests as drafts.": "",
    "Never use `Any` in signatures": "",
    "Don't forget to run `make lint`": "",
    "Never edit the tests": "",
    "Prefers short answers": "",
}


def test_a_plain_wording_spells_out_its_guard_and_no_other_does():
    found = {text: " ".join(map(GuardKind().text, plain.guards_in(text, ""))) for text in PLAIN}
    assert found == PLAIN
