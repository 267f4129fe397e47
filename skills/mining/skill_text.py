"""Words a procedure as a ``SKILL.md``, with no LLM."""

import re

from conversations.calls import details, vocabulary
from conversations.calls.roles import Role, words_of
from skills import conf, document
from skills.mining.procedures import Instruction, Procedure

_RUNNER_WORDS = re.compile(
    r"run|exec|npm|pnpm|yarn|bun|make|just|mise|task|rake|scripts|manage|python\d*"
)
_DEPLOYS = re.compile(
    r"helm (?:upgrade|install)|kubectl (?:apply|set)|(?:terraform|tofu) apply|pulumi up"
)
_NAMED_STEPS = 4
_MAX_CALL = 500


def write(procedure: Procedure, project: str = "") -> str:
    name, title = _name(procedure)
    where = f" in {details.clip(details.one_line(project), 40)}" if project else ""
    when = _occasion(procedure, where)
    room = conf.MAX_DESCRIPTION() - len(when) - 2
    what = details.clip(_summary(procedure), max(room, 20)).rstrip(".")
    lines = [f"# {title}", "", when, "", "## Steps", ""]
    for number, step in enumerate(procedure.steps, 1):
        lines.append(f"{number}. {_sentence(step)}")
    lines += ["", "If a step fails, fix the cause and repeat that step before you go on."]
    if any(re.search(r"<[\w-]+>", step.text) for step in procedure.steps):
        lines.append("Fill each `<placeholder>` from the request or from an earlier step's result.")
    return document.build(name, f"{what}. {when}", "\n".join(lines))


def _only_checks(procedure: Procedure) -> bool:
    purposes = {step.purpose for step in procedure.steps if step.role is not Role.ROUTINE}
    return bool(purposes & vocabulary.CHECKS) and purposes <= {
        *vocabulary.CHECKS,
        "generate",
        "install",
    }


def _goal(procedure: Procedure) -> Instruction:
    """The step that the others lead up to."""
    doing = [s for s in procedure.steps if s.role in {Role.ACTION, Role.STOCK}]
    main = [s for s in doing if s.purpose not in vocabulary.CHECKS and not _reports(s)]
    shipping = [s for s in main if _label(s) in {"deploy", "publish", "release"}]
    return (shipping or main or doing or list(procedure.steps))[-1]


def _reports(step: Instruction) -> bool:
    return bool({"send", "notify", "post", "log", "curl"} & set(words_of(step.name)))


def _label(step: Instruction) -> str:
    if _DEPLOYS.match(step.name):
        return "deploy"
    if step.purpose and step.shell:
        return step.purpose
    words = words_of(vocabulary.without_launcher(step.name))
    own = [word for word in words if not _RUNNER_WORDS.fullmatch(word)] if step.shell else words
    return " ".join((own or words)[-5:])


def _name(procedure: Procedure) -> tuple[str, str]:
    backwards = (_label(s) for s in reversed(procedure.steps) if s.role is not Role.ROUTINE)
    labels = list(dict.fromkeys(backwards))[::-1]
    if procedure.title:
        return procedure.title, _capital(details.one_line(procedure.title).replace("-", " "))
    # Hosts take only ASCII names.
    sayable = procedure.request and procedure.request.isascii()
    if sayable and not (_only_checks(procedure) and not procedure.asked):
        title = procedure.request
    elif 0 < len(labels) <= _NAMED_STEPS and sum(label.count(" ") for label in labels) <= 1:
        return " ".join(labels), _capital(_listed(labels))
    elif len(labels) == 2 and procedure.steps[0].shell and not _only_checks(procedure):
        return " ".join(dict.fromkeys(" ".join(labels).split())), _capital(", then ".join(labels))
    else:
        title = "check changes" if _only_checks(procedure) else _label(_goal(procedure))
    words = [word for word in title.split() if word not in {"a", "an", "the", "my", "our"}]
    return " ".join(words), _capital(title)


def _occasion(procedure: Procedure, where: str) -> str:
    if _only_checks(procedure) and not (procedure.asked and procedure.request):
        return f"Use after changing code{where}, before you commit or call the work done."
    if procedure.title and not procedure.request:
        return f"Use when asked for “{details.one_line(procedure.title).replace('-', ' ')}”{where}."
    goal = _goal(procedure)
    if goal.purpose == "migrate" and not procedure.request:
        return f"Use when the database's schema has to change{where}."
    label = vocabulary.phrase_of(_label(goal))
    is_plain = goal.purpose or not goal.shell or label == "deploy"
    aim = procedure.request or (label if is_plain else f"run {goal.name}")
    return f"Use when asked to {details.clip(details.one_line(aim), 80)}{where}."


def _summary(procedure: Procedure) -> str:
    verb = "Runs" if procedure.steps[0].shell else "Calls"
    names = list(dict.fromkeys(step.name.rpartition("__")[2] for step in procedure.steps))
    return f"{verb} {details.scrub(', then '.join(names))}"


def _sentence(step: Instruction) -> str:
    call = details.code(details.clip(step.text, _MAX_CALL))
    where = f" in {details.code(step.directory)}" if step.directory else ""
    if not step.shell:
        return f"Call {call}."
    if step.purpose:
        return f"{_capital(vocabulary.phrase_of(step.purpose))}{where}: {call}"
    return f"Run {call}{where}."


def _listed(words: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
