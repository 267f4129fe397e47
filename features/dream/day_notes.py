"""Reading a day's conversations for a digest: what was done, decided and said about the project."""

from collections.abc import Mapping

from conversations import tasks
from conversations.transcript import Origin, Turn
from features.dream import llm
from features.dream.remarks import remarks
from features.dream.reports import Log
from features.dream.sections import MOST_LINES, Notes, Section
from features.search.summary import summarize
from learning.llm.ask import LlmError
from learning.review.citations import Citation
from learning.study.withheld import is_withheld

# A long conversation gets a line for each of its tasks that took this many turns.
_TASK_TURNS = 10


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
