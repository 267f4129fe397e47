"""Writing a day's digest: one for each project, since a project's notes are served only there."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from datetime import date, datetime, time, timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import ngettext

from conversations import tasks
from conversations.models import Conversation
from conversations.transcript import Origin, Turn
from features.dream import auto_release, llm
from features.dream.kinds import DigestKind, DigestText
from features.dream.models import Digest
from features.dream.remarks import remarks
from features.dream.reports import Log, Move
from features.dream.sections import MOST_LINES, Notes, Section, listed_in_digests, render
from features.search.summary import summarize
from foundation.audit.actors import SYSTEM
from foundation.people.directory import lock
from foundation.people.models import Person, learns_any
from learning.llm.ask import LlmError
from learning.review.citations import Citation
from learning.review.drafts import Draft
from learning.review.models import Evidence, Item, Scope
from learning.review.proposals import Result, propose
from learning.review.revisions import revise
from learning.review.states import ENDED, SERVED, State
from learning.study.withheld import is_withheld

SOURCE = "dream"
# A long conversation gets a line for each of its tasks that took this many turns.
_TASK_TURNS = 10

Talk = dict[Conversation, list[Turn]]


def digestible() -> QuerySet[Conversation]:
    """The conversations of agents that may learn something which a digest would list."""
    loops = [kind.loop for kind in listed_in_digests() if kind.loop]
    return Conversation.objects.filter(learns_any(*loops), person__paused=False, typed_turns__gt=0)


def start_of(day: date) -> datetime:
    return datetime.combine(day, time(), timezone.get_default_timezone())


def write_digests(person: Person, day: date, log: Log) -> None:
    for project_id, talk in _talk_by_project(person, day).items():
        log.counts["conversations"] += len(talk)
        read = _hash(person, talk)
        if Digest.objects.filter(person=person, day=day, read=read).exists():
            continue
        notes = take_notes({each.pk: turns for each, turns in talk.items()}, log)
        with transaction.atomic():
            lock(person.pk)
            # While the LLM wrote, a conversation may have been deleted or a quote blanked.
            if _hash(person, _talk_by_project(person, day).get(project_id, {})) != read:
                continue
            _list_items(notes, person, project_id, talk)
            place = {"person": person, "day": day, "project_id": project_id}
            digest = Digest.objects.filter(**place).first() or Digest(**place)
            offered = _offer(digest, notes, len(talk))
            if not (offered or digest.read):
                continue
            digest.read, digest.item = read, offered or digest.item
            digest.save()
            digest.conversations.add(*talk)
            digest.quoted.add(*notes.quoted)
            if offered:
                digest.versions.add(offered)
                auto_release.release_if_standing(offered)
                log.add(Move.DIGEST, offered)


def _talk_by_project(person: Person, day: date) -> dict[str | None, Talk]:
    start, end = start_of(day), start_of(day + timedelta(1))
    conversations = digestible().filter(person=person, last_at__gte=start, started_at__lt=end)
    found: dict[str | None, Talk] = defaultdict(dict)
    for conversation in conversations.order_by("started_at", "pk"):
        turns = list(_between(conversation, start, end))
        if any(turn.origin is Origin.TYPED for turn in turns):
            found[conversation.project_id][conversation] = turns
    return found


def _between(conversation: Conversation, start: datetime, end: datetime) -> Iterator[Turn]:
    at = conversation.started_at
    for turn in conversation.read_turns():
        at = turn.at or at
        if start <= at < end:
            yield turn


def _hash(person: Person, talk: Talk) -> str:
    said = (turn.id + turn.text for turns in talk.values() for turn in turns)
    return person.sealing_key().digest("digest", *said)


def _list_items(notes: Notes, person: Person, project_id: str | None, talk: Talk) -> None:
    """A digest that nobody will read before its release may repeat only what is approved."""
    states = SERVED if auto_release.is_standing(person.pk) else (*SERVED, State.PENDING)
    turn_ids = {turn.id for turns in talk.values() for turn in turns}
    evidence = Evidence.objects.filter(conversation__in=talk).values_list("item", "turn")
    items = Item.objects.reaching(person, Scope(project_id=project_id)).filter(
        pk__in={item for item, turn in evidence if turn in turn_ids},
        kind__in=[kind.name for kind in listed_in_digests()],
        state__in=states,
        held=False,
    )
    for item in items.select_related("head", "approved").order_by("-support", "created_at"):
        revision = item.approved or item.head
        if item.spec.reaches_agents(revision.payload) and not revision.flags:
            about_project = item.spec.is_background and item.project_id
            section = Section.BACKGROUND if about_project else item.spec.digest_heading
            notes.sections[section].append(revision.text)
            notes.quoted.append(item)


def _offer(digest: Digest, notes: Notes, conversations: int) -> Item | None:
    """The item, if it now has something new for a reviewer."""
    if not (body := render(notes.sections)):
        return None
    payload = DigestText(day=digest.day, body=body)
    if digest.read and digest.item is None:  # It has been erased.
        return None
    if earlier := digest.item:
        # A person who turned the day's digest down, or rewrote it, has had the last word on it.
        if earlier.state in ENDED or earlier.head.author != str(SYSTEM):
            return None
        item = revise(item=earlier, payload=payload, actor=SYSTEM, citations=notes.citations)
        return item if item.head_id != earlier.head_id else None
    draft = Draft(
        kind=DigestKind.name,
        payload=payload,
        source=SOURCE,
        citations=notes.citations,
        scope=Scope(project_id=digest.project_id),
        confidence=0.5,
        summary=ngettext("%d conversation", "%d conversations", conversations) % conversations,
    )
    proposed = propose(person=digest.person, draft=draft)
    return proposed.item if proposed.result is Result.CREATED else None


def take_notes(conversations: Mapping[str, list[Turn]], log: Log) -> Notes:
    """By conversation id, its turns of that day, of which at least one was typed."""
    notes = Notes()
    lines_each = max(1, MOST_LINES // len(conversations))
    # The longest come first, since a busy day's summary is cut short.
    longest_first = sorted(conversations.items(), key=lambda pair: -len(pair[1]))
    for place, (pk, turns) in enumerate(longest_first):
        summaries, found = _summaries(turns, lines_each), list(remarks(turns))
        if log.use_llm and place < MOST_LINES and not is_withheld(pk):
            try:
                written, quoted = llm.write_notes(turns)
            except LlmError as error:
                log.use_llm = False
                log.trouble(error)
            else:
                summaries = [written] if written.strip() else summaries
                cited = {remark.turn_id for remark in quoted}
                found = quoted + [remark for remark in found if remark.turn_id not in cited]
        notes.sections[Section.SUMMARY] += summaries
        for remark in found:
            notes.sections[remark.section].append(remark.text)
            notes.citations.append(Citation(remark.turn_id, remark.quote))
        notes.citations.append(Citation(next(t.id for t in turns if t.origin is Origin.TYPED)))
    return notes


def _summaries(turns: list[Turn], most: int) -> list[str]:
    parts = [task.turns for task in tasks.split(turns) if len(task.turns) >= _TASK_TURNS]
    longest = sorted(range(len(parts)), key=lambda index: -len(parts[index]))[:most]
    chosen = [parts[index] for index in sorted(longest)] if len(longest) > 1 else [turns]
    return [summarize(part).text for part in chosen]
