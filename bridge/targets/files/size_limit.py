"""How much of a host's limit is left."""

from foundation.text.limits import Limit


class Room:
    """What is left of a limit. ``scope`` ends the sentence that says why an item is left out."""

    def __init__(self, limit: Limit, used: str, scope: str) -> None:
        self.unit = limit.unit
        self.left = limit.size - self.unit.measure(used)
        if limit.advisory:
            # The host reads on, so a long file does not shut Signoff out.
            self.left = max(self.left, limit.size // 4)
        self.refusal = f"It does not fit in the {limit} {scope}."

    def fits(self, text: str) -> bool:
        return self.unit.measure(text) <= self.left

    def take(self, text: str) -> None:
        self.left -= self.unit.measure(text)
