from foundation.hooks import Hook
from learning.review.models import Item


@Hook
def syncing() -> None:
    """Outside any transaction: bring in what the watched folders hold, before it is digested."""


@Hook
def routing(item: Item, places: list[str]) -> None:
    """Add the documents that this item goes to, or would go to once it is approved."""
