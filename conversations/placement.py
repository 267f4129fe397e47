"""Giving a conversation, and each of its turns, the project where it took place."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import PureWindowsPath

from conversations import locations
from conversations.models import Conversation, StoredTurn
from conversations.projects import find_or_make_project
from conversations.transcript import Origin, Transcript

_MOST_CITED = 500


def place(
    conversation: Conversation, transcript: Transcript, *, from_elsewhere: bool
) -> dict[str, str]:
    """Set the conversation's project, and give the project's id for each folder outside it.

    One that begins in a home or a parent folder belongs to the first project that it enters.
    """
    person, here = conversation.person, not from_elsewhere
    visits = locations.visits(transcript, on_this_machine=here)
    if conversation.project_id and not visits:
        return {}
    cwd = transcript.cwd if here else PureWindowsPath(transcript.cwd).name
    start = locations.project_of(replace(transcript, cwd=cwd))
    if start is None:
        return {}
    ids = {
        each: find_or_make_project(person, each).pk
        for each in dict.fromkeys((start, *visits.values()))
    }
    conversation.project_id = conversation.project_id or ids[start]
    is_at_start = conversation.project_id == ids[start]
    if visits and is_at_start and locations.is_waypoint(transcript.cwd, on_this_machine=here):
        earlier = StoredTurn.objects.filter(conversation_id=conversation.pk, project=None)
        earlier.update(project=ids[start])
        conversation.cwd, entered = next(iter(visits.items()))
        conversation.project_id = ids[entered]
    by_folder = {turn.cwd: ids[visits.get(turn.cwd, start)] for turn in transcript.turns}
    return {folder: pk for folder, pk in by_folder.items() if pk != conversation.project_id}


def where_said(project_id: str, turn_ids: Iterable[str]) -> str:
    """The project of turns that a conversation of ``project_id`` had in another, if all agree."""
    cited = StoredTurn.objects.filter(pk__in=list(turn_ids)[:_MOST_CITED])
    rows = list(cited.values_list("origin", "project", "conversation__project"))
    typed = [row for row in rows if row[0] == Origin.TYPED]
    places = {own if whole == project_id else None for _origin, own, whole in typed or rows}
    return (places.pop() if len(places) == 1 else None) or project_id
