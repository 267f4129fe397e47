"""The miner: counts the requests that known scenarios match, and proposes one for each intent
among the rest. It serves one person, or all the people of an agent's pool."""

from collections import defaultdict
from collections.abc import Sequence

from django.db import transaction
from django.db.models import Count, Exists, OuterRef, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from conversations.models import Conversation
from conversations.store import in_batches
from foundation.people.directory import lock
from foundation.people.models import Person
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.extractors import Mining, miner
from learning.review.models import Item, Scope
from learning.review.states import State
from learning.study import leftovers
from learning.study.tally import Fate, Tally
from scenarios import conf, loops
from scenarios.discovery import collector, playbook_drafts, playbooks, titles
from scenarios.discovery.playbooks import Run
from scenarios.match_index import profiles_of
from scenarios.models import Matched, Request, Survey
from scenarios.scenario import DISCOVERED, Scenario

# A large backlog is clustered again only once it has grown by this share.
_LARGE = 2000
_GROWTH = 0.02
# And a smaller one, while only the same conversations go on.
_MIDDLING = 100
_GROWTH_IN_PLACE = 0.05


@miner(DISCOVERED, gettext_lazy("Look for recurring requests"), loops.SCENARIOS)
def mine(mining: Mining) -> str | None:
    owner = mining.owner
    collector.collect(mining.job, mining.conversations)
    # Rejected scenarios go on matching too, which is how they are not proposed again.
    matched = Matched.objects.filter(request=OuterRef("pk"), item__person=owner)
    waiting = Request.objects.filter(~Exists(matched), conversation__in=mining.conversations)
    now, last = Survey(**_counts(waiting)), Survey.objects.filter(person=owner).first()
    if last and _can_wait(last, now):
        return _("Too few new requests to look again yet.")
    scenarios = Item.objects.filter(person=owner, kind="scenario").select_related(
        "head", "approved"
    )
    too_few = now.unmatched < conf.MIN_REQUESTS() or now.conversations < conf.MIN_CONVERSATIONS()
    if too_few and not scenarios.exists():
        return None
    rows = list(waiting.select_related("conversation").order_by("conversation__started_at", "pk"))
    collector.embed_missing(rows)
    rows = _count_matches(owner, rows, list(scenarios))
    groups = _intents(owner, rows)
    room = conf.MAX_PENDING() - scenarios.filter(state=State.PENDING, source=DISCOVERED).count()
    waiting_groups, proposed, read = iter(groups), 0, playbook_drafts.Runs()
    while proposed < room and (group := next(waiting_groups, None)):
        proposed += _propose(owner, read, *group)
    Survey.objects.update_or_create(person=owner, defaults=_counts(waiting))
    if next(waiting_groups, None):
        return _("Proposed: %(proposed)d. More wait until some of those pending are reviewed.") % {
            "proposed": proposed
        }
    return _("Proposed: %d.") % proposed if proposed else None


def _counts(requests: QuerySet[Request]) -> dict[str, int]:
    return requests.aggregate(
        unmatched=Count("pk"), conversations=Count("conversation", distinct=True)
    )


def _can_wait(last: Survey, now: Survey) -> bool:
    growth = now.unmatched / max(last.unmatched, 1) - 1
    if last.unmatched > _LARGE and 0 <= growth < _GROWTH:
        return True
    is_in_place = now.conversations == last.conversations
    return last.unmatched > _MIDDLING and is_in_place and 0 < growth < _GROWTH_IN_PLACE


def _count_matches(owner: Person, rows: list[Request], scenarios: list[Item]) -> list[Request]:
    """Gives the requests that match nothing."""
    from scenarios.classifier import Classifier
    from scenarios.similarity import unpack

    profiles = profiles_of(scenarios)
    classifiers: dict[tuple[str, str | None], Classifier] = {}
    unmatched: list[Request] = []
    by_item: dict[str, list[Request]] = defaultdict(list)
    for row in rows:
        agent, project = place = row.conversation.agent_id, row.conversation.project_id
        if place not in classifiers:
            classifiers[place] = Classifier(
                [
                    profile
                    for profile, item in zip(profiles, scenarios, strict=True)
                    if item.project_id in (None, project) and item.scope_agent_id in (None, agent)
                ]
            )
        matches = classifiers[place].matches(row.gist, frozenset(row.actions), unpack(row.vector))
        for match in matches:
            by_item[match.id].append(row)
        if not matches:
            unmatched.append(row)
    for item_id, requests in by_item.items():
        _note_matches(owner, item_id, requests, founding=False)
    return unmatched


def _intents(owner: Person, rows: list[Request]) -> list[tuple[list[Request], list[Request]]]:
    """Each intent's requests, and those on its fringe."""
    import numpy as np

    from scenarios.discovery import intents
    from scenarios.similarity import unpack

    if not rows:
        return []
    vectors = np.zeros((len(rows), max(len(unpack(row.vector)) for row in rows)), dtype=np.float32)
    for position, row in enumerate(rows):
        if row.vector:
            vectors[position] = unpack(row.vector)
    asked = [
        # What is learned across people needs several people, not several talks with one.
        intents.Request(
            row.gist,
            frozenset(row.actions),
            row.person_id if owner.pool_of_id else row.conversation_id,
            row.at,
        )
        for row in rows
    ]
    groups = intents.discover(asked, vectors)
    return [
        ([rows[member] for member in group], [rows[member] for member in fringe])
        for group, fringe in zip(groups, intents.fringes(groups, asked, vectors), strict=True)
    ]


def _propose(
    owner: Person, read: playbook_drafts.Runs, group: list[Request], fringe: list[Request]
) -> bool:
    gists = [row.gist for row in group]
    runs = read.of([row.turn_id for row in group])
    title = titles.title(gists)
    scenario = Scenario(
        description=title,
        keywords=titles.keywords(gists),
        examples=titles.examples([*gists, *(row.gist for row in fringe)]),
        skills=playbooks.skills(runs),
        playbook=playbooks.draft(runs, title),
    )
    conversations = [row.conversation for row in group]
    if not _is_worth_a_card(runs, scenario, conversations):
        return False
    agents = {conversation.agent_id for conversation in conversations}
    draft = Draft(
        kind="scenario",
        payload=scenario,
        source=DISCOVERED,
        citations=[Citation(row.turn_id) for row in group],
        scope=Scope(
            project_id=None if owner.pool_of_id else playbooks.home(runs, scenario.playbook)
        ),
        agent_id=agents.pop() if len(agents) == 1 else None,
        confidence=0.8 if scenario.playbook else 0.4,
        summary=_("asked %d times") % len(group),
    )
    proposed = Tally(owner, draft.scope.project_id).add(draft)
    if proposed.item and proposed.item.kind == draft.kind:
        _note_matches(owner, proposed.item.pk, group + fringe, founding=True)
    if proposed.item and proposed.fate is Fate.PROPOSED:
        playbook_drafts.offer_to_llm(proposed.item, runs)
    return proposed.fate is Fate.PROPOSED


def _is_worth_a_card(runs: list[Run], scenario: Scenario, cited: Sequence[Conversation]) -> bool:
    # A coding agent's requests may all have been answered in words. They still have no playbook.
    is_coding = any(conversation.cwd and conversation.tool_calls for conversation in cited)
    return bool(scenario.playbook or not is_coding) and playbooks.is_worth_a_card(
        runs, scenario.playbook
    )


@leftovers.still_found(DISCOVERED)
def _is_still_found(item: Item) -> bool:
    runs = playbook_drafts.runs_of(list(item.evidence.values_list("turn", flat=True)))
    cited = Conversation.objects.filter(pk__in=item.evidence.values("conversation"))
    return _is_worth_a_card(runs, item.head.payload, list(cited))


@transaction.atomic
def _note_matches(owner: Person, item_id: str, rows: list[Request], *, founding: bool) -> None:
    lock(owner.pk)
    if not Item.objects.filter(pk=item_id).exists():
        return
    for batch in in_batches(rows):
        # A conversation may have been deleted while its requests were being clustered.
        living = Request.objects.filter(pk__in=[row.pk for row in batch])
        Matched.objects.bulk_create(
            [
                Matched(person_id=person_id, item_id=item_id, request_id=pk, founding=founding)
                for pk, person_id in living.values_list("pk", "person")
            ],
            ignore_conflicts=True,
        )
