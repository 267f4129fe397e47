"""Who wrote each message of a conversation that several people may share."""

from conversations.transcript import Origin, Transcript

UNNAMED = "(unnamed sender)"


class Senders:
    def __init__(self) -> None:
        self.shared = False
        self._labels: dict[str, str] = {}
        self._taken: set[str] = set()

    def label(self, sender_id: str, name: str = "") -> str:
        """A sender's name. Anyone can take another's display name, so a second one gets its id."""
        known_as = sender_id or name
        if known_as and known_as not in self._labels:
            label = name or sender_id
            label = f"{name} ({sender_id})" if label.casefold() in self._taken else label
            self._labels[known_as] = label
            self._taken.add(label.casefold())
        return self._labels.get(known_as, "")

    def resolve(self, transcript: Transcript) -> Transcript:
        """A lone sender is the person. Among several, words with no sender are nobody's."""
        shared = self.shared or len(self._labels) > 1
        for turn in transcript.turns:
            if turn.origin is Origin.TYPED:
                turn.sender = (turn.sender or UNNAMED) if shared else ""
        return transcript
