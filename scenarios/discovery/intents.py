"""From requests to intents: groups that recur, and that ask for the same thing."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence, Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import pairwise
from statistics import median

import numpy as np

from scenarios import conf, request_words
from scenarios.actions import manner
from scenarios.discovery.clustering import cluster
from scenarios.requests import TASK_VERBS
from scenarios.similarity import Embedder, Matrix, Space, mean_between_members, vectors_of

# Measures of a large group are taken on this many of its members.
_MEASURED = 16
# Shares of a group's members that make a word its main one, one that it uses, or its topic.
_MAIN_SHARE = 0.5
_USED_SHARE = 0.35
_TOPIC_SHARE = 0.4
_SAME_ACTION_SHARE = 0.6
# Among many requests a few always resemble each other by chance, so a small group needs more.
_FEW, _MANY, _CHANCE = 7, 40, 1.25
# No topic holds requests this close together by itself.
_PARAPHRASES = 0.65
_ACTION_COHESION = 0.2
_FRINGE = 0.42
_TWINS = 0.82
_CLOCKWORK_REPEATS = 12
_CLOCKWORK_LONGEST = timedelta(hours=6)


@dataclass(frozen=True, slots=True)
class Request:
    gist: str
    actions: frozenset[str]
    conversation: Hashable
    at: datetime | None = None


def discover(
    requests: Sequence[Request], vectors: Matrix, embed: Embedder | None = None
) -> list[list[int]]:
    """Groups of positions: the largest group first, and in each the most typical request first."""
    return _Discovery(requests, vectors, embed).intents() if requests else []


def fringes(
    groups: list[list[int]], requests: Sequence[Request], vectors: Matrix
) -> list[list[int]]:
    """For each group, the requests that no group took and that lie nearest to it.

    They are too doubtful to be evidence. But a group is only the tight core of its intent, and
    with them as examples it recognises more of the ways in which people ask.
    """
    rest = sorted(set(range(len(requests))).difference(*groups))
    found: list[list[int]] = [[] for _ in groups]
    if not groups or not rest:
        return found
    cores = np.array([vectors[group].sum(axis=0) for group in groups])
    totals = cores
    for _ in range(2):
        centres = totals / np.maximum(np.linalg.norm(totals, axis=1, keepdims=True), 1e-9)
        found = [[] for _ in groups]
        for position in rest:
            closeness = centres @ vectors[position]
            if closeness.max() > _FRINGE:
                found[int(closeness.argmax())].append(position)
        totals = cores + np.array([vectors[fringe].sum(axis=0) for fringe in found])
    return [
        [] if _shared_action([requests[p].actions for p in group]) else fringe[: len(group)]
        for group, fringe in zip(groups, found, strict=True)
    ]


class _Discovery:
    """Works on distinct wordings: repeats would make any group around them look tight."""

    def __init__(self, requests: Sequence[Request], vectors: Matrix, embed: Embedder | None):
        self.requests = requests
        self.embed = embed
        repeats: dict[str, list[int]] = defaultdict(list)
        for position, request in enumerate(requests):
            repeats[request.gist.casefold()].append(position)
        # In a fixed order, so that the result does not depend on the order of import.
        self.repeats = [same for _, same in sorted(repeats.items()) if not self._clockwork(same)]
        firsts = [same[0] for same in self.repeats]
        self.actions = [requests[first].actions for first in firsts]
        self.space = Space([requests[first].gist for first in firsts], vectors[firsts])

    def intents(self) -> list[list[int]]:
        by_action: dict[str, list[int]] = defaultdict(list)
        groups: list[list[int]] = []
        # A verb that names a task by itself says more than any likeness of wording.
        taken = self._gather_by_action(by_action, set(), among=TASK_VERBS)
        for found in cluster(self.space) if self.repeats else []:
            action = self._shared_action(found)
            group = [m for m in found if m not in taken and not self._asks_otherwise(m, action)]
            if action in by_action and self._cohesion(found) >= conf.CLUSTER_COHESION():
                by_action[action] += group
            elif self._recurs(group) and self._is_one_intent(group):
                (by_action[action].extend if action else groups.append)(group)
        taken = {member for group in [*groups, *by_action.values()] for member in group}
        taken = self._gather_by_action(by_action, taken)
        groups += [[m] for m in range(len(self.space)) if m not in taken and self._recurs([m])]
        groups = self._without_twins(self._joined([*groups, *by_action.values()]))
        return sorted(map(self._ranked, groups), key=len, reverse=True)

    def _gather_by_action(
        self, by_action: dict[str, list[int]], taken: set[int], among: Set[str] | None = None
    ) -> set[int]:
        """Finds the intents that embeddings scatter, because each request has another subject."""
        asking: dict[str, list[int]] = defaultdict(list)
        for member, actions in enumerate(self.actions):
            for action in actions if among is None else actions & among:
                asking[action].append(member)
        for action in sorted(asking, key=lambda action: (-len(asking[action]), action)):
            group = [member for member in asking[action] if member not in taken]
            if action in by_action or (
                self._recurs(group) and self._cohesion(group) >= _ACTION_COHESION
            ):
                by_action[action] += group
                taken.update(group)
        return taken

    def _recurs(self, group: list[int]) -> bool:
        asked = [self.requests[position] for member in group for position in self.repeats[member]]
        conversations = {request.conversation for request in asked}
        return len(asked) >= conf.MIN_REQUESTS() and len(conversations) >= conf.MIN_CONVERSATIONS()

    def _clockwork(self, same: list[int]) -> bool:
        """The same words at a steady beat come from a scheduler, whatever they say."""
        times = sorted(at for position in same if (at := self.requests[position].at))
        if len(times) < _CLOCKWORK_REPEATS:
            return False
        gaps = [(later - earlier).total_seconds() for earlier, later in pairwise(times)]
        beat = median(gaps)
        steady = sum(abs(gap - beat) <= beat / 20 for gap in gaps) >= 0.8 * len(gaps)
        return steady and 300 <= beat <= _CLOCKWORK_LONGEST.total_seconds()

    def _sample(self, group: list[int]) -> list[int]:
        """One from each conversation, since requests in the same one share its subject."""
        apart = {self.requests[self.repeats[member][0]].conversation: member for member in group}
        return _spread(list(apart.values()) if len(apart) > 2 else group)

    def _joined(self, groups: list[list[int]]) -> list[list[int]]:
        """Joins groups that use each other's main words, which a reviewer would call one."""
        kept: list[list[int]] = []
        shares: list[dict[str, float]] = []
        by_main_word: dict[str, list[int]] = defaultdict(list)
        for group in sorted(groups, key=len, reverse=True):
            users = Counter(
                t for m in group for t in sorted(request_words.terms(self.space.texts[m]))
            )
            share = {term: count / len(group) for term, count in users.most_common()}
            for index in by_main_word[next(iter(share), "")]:
                if _same_main_words(share, shares[index]) and self._close(group, kept[index]):
                    kept[index] += group
                    break
            else:
                for term in (term for term, part in share.items() if part >= _MAIN_SHARE):
                    by_main_word[term].append(len(kept))
                kept.append(group)
                shares.append(share)
        return kept

    def _without_twins(self, groups: list[list[int]]) -> list[list[int]]:
        """Joins groups with nearly one centre, which no request could tell apart."""
        kept: list[list[int]] = []
        centres = np.zeros((len(groups), self.space.vectors.shape[1]), dtype=np.float32)
        for group in sorted(groups, key=len, reverse=True):
            total = self.space.vectors[group].sum(axis=0)
            centre = total / max(float(np.linalg.norm(total)), 1e-9)
            if (closeness := centres @ centre).max() >= _TWINS:
                kept[int(closeness.argmax())] += group
            else:
                centres[len(kept)] = centre
                kept.append(group)
        return kept

    def _close(self, one: list[int], other: list[int]) -> bool:
        across = self.space.compare(_spread(one), _spread(other))[0]
        return float(across.mean()) >= conf.CLUSTER_COHESION()

    def _cohesion(self, group: list[int]) -> float:
        sample = self._sample(group)
        return mean_between_members(self.space.compare(sample, sample)[0])

    def _shared_action(self, group: list[int]) -> str:
        return _shared_action([self.actions[member] for member in group])

    def _asks_otherwise(self, member: int, action: str) -> bool:
        words = {word for own in self.actions[member] for word in own.split()}
        return bool(action and words) and words.isdisjoint(action.split())

    def _is_one_intent(self, group: list[int]) -> bool:
        """Take away the words that a group shares. Requests for one thing still resemble each
        other; requests that only share a topic have nothing left in common."""
        caution = _CHANCE if len(group) < _FEW and len(self.space) > _MANY else 1
        cohesion = self._cohesion(group)
        if cohesion >= _PARAPHRASES or self._shared_action(group):
            return cohesion >= conf.CLUSTER_COHESION()
        if cohesion < caution * conf.CLUSTER_COHESION():
            return False
        texts = [self.space.texts[member] for member in self._sample(group)]
        users = Counter(term for text in texts for term in request_words.terms(text))
        topic = {term for term, n in users.items() if n >= max(2, _TOPIC_SHARE * len(texts))}
        if not self.space.readable[group].all():
            # Words alone can't show what is left in common, but they show what is wanted done.
            manners = {manner(text) for text in texts} - {""}
            return bool(topic) and len(manners) < max(3, _TOPIC_SHARE * len(texts))
        remainders = [
            " ".join(
                word for word in request_words.words(text) if request_words.stem(word) not in topic
            )
            for text in texts
        ]
        left = vectors_of(remainders, self.embed)
        return mean_between_members(left @ left.T) >= caution * conf.CLUSTER_REMAINDER()

    def _ranked(self, group: list[int]) -> list[int]:
        typical = self.space.compare(group, _spread(group))[1].mean(axis=1)
        order = np.argsort(-typical, kind="stable")
        return [position for index in order for position in self.repeats[group[index]]]


def _shared_action(asked: Sequence[frozenset[str]]) -> str:
    counts = Counter(action for actions in asked for action in sorted(actions))
    action, count = counts.most_common(1)[0] if counts else ("", 0)
    return action if count >= _SAME_ACTION_SHARE * len(asked) else ""


def _same_main_words(one: dict[str, float], other: dict[str, float]) -> bool:
    main = (term for share in (one, other) for term in share if share[term] >= _MAIN_SHARE)
    return all(min(one.get(term, 0), other.get(term, 0)) >= _USED_SHARE for term in main)


def _spread(group: list[int]) -> list[int]:
    count = min(len(group), _MEASURED)
    return [group[step * len(group) // count] for step in range(count)]
