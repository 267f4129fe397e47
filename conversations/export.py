from dataclasses import asdict
from typing import Any

from conversations.models import Conversation, StoredTurn
from foundation.data_rights import export
from foundation.people.models import Person


@export.section("conversations", Conversation, StoredTurn)
def conversations(person: Person) -> list[dict[str, Any]]:
    rows = Conversation.objects.filter(person=person).select_related("agent", "project")
    return [
        {
            **export.as_row(row),
            "agent": row.agent.name,
            "project": row.project.name if row.project else None,
            "turns": [
                {**asdict(turn), "at": turn.at.isoformat() if turn.at else None}
                for turn in row.read_turns()
            ],
        }
        for row in rows.order_by("started_at")
    ]
