"""Planning a target's blocks: which items go in which file, and which of them a person changed."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from bridge.targets.files import block
from bridge.targets.files.block import Layout
from bridge.targets.files.block_draft import SAME_LINE, BlockDraft
from bridge.targets.files.bullets import tag_of
from bridge.targets.files.draft import Document, Draft
from bridge.targets.files.sections_draft import SectionsDraft, without_items
from bridge.targets.files.size_limit import Room
from bridge.targets.files.textfile import Made, TextFile, resolved, text_at
from bridge.targets.plan import DeliveryError, Earlier, Entry, Step
from foundation.text.limits import Limit

__all__ = ["SAME_LINE", "Document", "Total", "plan_documents", "purge_document"]


@dataclass(frozen=True, slots=True)
class Total:
    """A limit on several files together, whether or not Signoff writes to them."""

    limit: Limit
    paths: tuple[Path, ...]


def plan_documents(
    *,
    target: str,
    documents: Sequence[Document],
    route: Callable[[Entry], Path],
    entries: Sequence[Entry],
    earlier: Mapping[str, Earlier],
    made: Made,
    total: Total | None = None,
) -> list[Step]:
    """One step for each document. Earlier entries get room first."""
    drafts: dict[Path, Draft] = {}
    failed: list[Step] = []
    for document in documents:
        kind = SectionsDraft if document.layout is Layout.SECTIONS else BlockDraft
        try:
            # Two names for one file, such as a link from CLAUDE.md to AGENTS.md, share a block.
            drafts.setdefault(resolved(document.path), kind(document, tag_of(target), earlier))
        except DeliveryError as error:
            waiting = [entry for entry in entries if route(entry) == document.path]
            failed.append(Step.failing(str(document.path), error, waiting))
    if total:
        _share(total, drafts)
    unheld = [entry for entry in entries if not any(d.hold(entry) for d in drafts.values())]
    real = {document.path: resolved(document.path) for document in documents}
    for entry in unheld:
        if draft := drafts.get(real[route(entry)]):
            draft.offer(entry)
    return [
        draft.step(made, [entry.item for entry in entries]) for draft in drafts.values()
    ] + failed


def purge_document(
    *, target: str, document: Document, made: Made, items: Iterable[str] = ()
) -> None:
    """Remove the block with everything in it, edits included. This needs no key."""
    file = TextFile.read(document.path)
    text = file.text
    while found := block.find(text, tag_of(target)):
        text = block.remove(text, found[-1], document.layout)
    if document.layout is Layout.SECTIONS:
        text = without_items(text, items)
    document.save(file, text, made)


def _share(total: Total, drafts: dict[Path, Draft]) -> None:
    paths = {resolved(path) for path in total.paths}
    used = [drafts[path].rest if path in drafts else text_at(path) for path in paths]
    room = Room(total.limit, "".join(used), "that the host reads of these files together")
    for path in paths & drafts.keys():
        drafts[path].rooms.append(room)
