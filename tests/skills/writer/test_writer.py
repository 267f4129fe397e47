import pytest
from skills_ref import validate

from learning.audit.actors import CLI
from learning.calls.steps import steps_of
from learning.conversations.transcript import CallStatus, Origin, ToolCall, Turn
from learning.jobs.models import Job
from learning.review import decisions
from learning.review.models import Item
from skills.writer import checks
from skills.writer.drafts import Draft
from skills.writer.proof import Proof, Verdict
from tests.helpers import approve, pending, reply, shell

BUILD = ("Build the site", "hugo --minify")
PUBLISH = ("Publish it", "shipit push --env <environment>")


def task(*more):
    return [
        "Publish the docs site.",
        shell("hugo --minfy", "Error: unknown flag: --minfy", CallStatus.FAILED),
        shell("hugo --minify", "Built 40 pages"),
        reply("Built. Where to?"),
        "To staging.",
        shell("shipit push --env staging", "Pushed"),
        *more,
        reply("Done."),
    ]


def draft(*steps, **fields):
    return {
        "decision": "new",
        "name": "publish-docs-site",
        "description": "Builds and publishes the docs. Use when asked to publish them.",
        "steps": [{"instruction": text, "command": command} for text, command in steps],
        "cautions": [],
        **fields,
    }


def trace(*turns):
    return steps_of([turn for turn in turns if isinstance(turn, Turn)])


def skills():
    return Item.objects.filter(kind="skill")


@pytest.mark.parametrize(
    ("command", "verdict"),
    [
        ("hugo --minify", Verdict.WORKED),
        ("shipit push --env <name>", Verdict.WORKED),
        ("hugo --minify && shipit push --env staging", Verdict.WORKED),
        ("cd site && purge --dry-run", Verdict.WORKED),
        ("hugo --minfy", Verdict.FAILED),
        ("gate check", Verdict.FAILED),
        ("purge", Verdict.UNSEEN),
        ("purge <flag>", Verdict.UNSEEN),
        ("shipit push --env production", Verdict.UNSEEN),
        ("<tool> --minify", Verdict.UNSEEN),
        ("sudo hugo --minify", Verdict.UNSEEN),
        ("hugo --minify > ~/.profile", Verdict.UNSEEN),
        ("DEBUG=1 hugo --minify", Verdict.UNSEEN),
        ("hugo --minify; shipit drop", Verdict.UNSEEN),
        ("hugo --minify | shipit push --env staging", Verdict.UNSEEN),
    ],
)
def test_a_command_counts_only_as_it_ran(command, verdict):
    more = shell("cd site && purge --dry-run"), shell("gate check", "", CallStatus.REFUSED)
    assert Proof(trace(*task(*more))).verdict(command) is verdict


def test_a_failed_command_is_left_out_of_steps_and_cautions():
    cautions = ["Run `hugo --minfy` first.", "Staging is slow to refresh."]
    written = Draft(**draft(("Try it", "hugo --minfy"), BUILD, PUBLISH, cautions=cautions))
    text = checks.check(written, trace(*task()), []).text
    assert "minfy" not in text
    assert "1. Build the site: `hugo --minify`" in text
    assert "Staging is slow" in text


@pytest.mark.parametrize("step", [("Clean", "make clean"), ("First run `make clean`", "")])
def test_an_invented_command_sinks_the_skill(step):
    result = checks.check(Draft(**draft(step, BUILD, PUBLISH)), trace(*task()), [])
    assert "not in the trace" in result.reason


def test_nobodys_details_reach_the_skill():
    call = ToolCall("refund_order", {"customer": "Mira", "order": "A88213"}, "ok", CallStatus.OK)
    step = ("Refund Mira (mira@shop.example)", 'refund_order(customer="Mira", order="A88213")')
    text = checks.check(Draft(**draft(step)), trace(Turn("k", Origin.TOOL, call=call)), []).text
    assert (
        'Refund <customer> (<email>): `refund_order(customer="<customer>", order="<id>")`' in text
    )


def test_a_candidate_task_becomes_a_valid_pending_skill(llm, converse, run_jobs, tmp_path):
    llm.say(lambda r: draft(BUILD, PUBLISH) if "trace" in r.data else {"items": []})
    converse(*task())
    run_jobs()
    skill = skills().get()
    assert (skill.state, skill.facet, skill.evidence.count()) == ("pending", "synthesized", 2)
    (folder := tmp_path / "publish-docs-site").mkdir()
    (folder / "SKILL.md").write_text(skill.head.text)
    assert validate(folder) == []
    [shown] = [request.data["trace"] for request in llm.requests if "trace" in request.data]
    assert shown[1] == {
        "command": "hugo --minfy",
        "status": "failed",
        "result": "Error: unknown flag: --minfy",
    }


@pytest.fixture
def writes(llm, agent, converse, run_jobs):
    agent.learns_profile = False
    agent.save()

    def writes(answer, *turns):
        llm.say(answer)
        converse(*(turns or task()))
        run_jobs()
        return Job.objects.filter(name="skills.llm.request").latest("created_at").note

    return writes


def test_the_model_may_decline(writes):
    assert "no procedure worth keeping" in writes(draft(decision="decline"))
    assert not skills().exists()


def test_a_task_that_is_no_candidate_costs_nothing(llm, agent, converse, run_jobs):
    llm.say({"items": []})
    converse("List the files.", shell("ls"))
    run_jobs()
    assert ["trace" in request.data for request in llm.requests] == [False]


def test_a_near_copy_becomes_a_revision_and_the_approved_text_stays_served(writes, llm):
    writes(draft(BUILD, PUBLISH))
    approve(skills().get())
    assert "covers it" in writes(draft(BUILD, PUBLISH, name="ship-the-site"))
    warm = ("Warm the cache", "shipit warm")
    writes(draft(BUILD, PUBLISH, warm, name="ship-the-site"), *task(shell("shipit warm")))
    skill = skills().get()
    assert llm.requests[-1].data["existing_skills"][0]["name"] == "publish-docs-site"
    assert skill.head.payload.name == "publish-docs-site"
    assert "shipit warm" in skill.head.text
    assert "shipit warm" not in skill.approved.text


def test_a_skill_that_a_person_wrote_is_not_rewritten(writes, person):
    source = "---\nname: publish-docs-site\ndescription: Mine.\n---\nRun `hugo --minify`."
    pending(person, "skill", source)
    assert "covers it" in writes(draft(BUILD, PUBLISH, decision="revise"))
    assert skills().get().head.text == source


def test_a_rejected_skill_is_not_proposed_again_in_other_words(writes):
    writes(draft(BUILD, PUBLISH))
    skill = skills().get()
    decisions.reject(item=skill, revision=skill.head.number, actor=CLI)
    assert "turned down" in writes(draft(("Compile", BUILD[1]), PUBLISH, name="release-pages"))
    assert skills().count() == 1


def test_a_skill_that_was_asked_for_is_one_item_in_the_models_words(writes):
    writes(draft(BUILD, PUBLISH), *task(), "Save this as a skill.")
    assert "Build the site" in skills().get().head.text
