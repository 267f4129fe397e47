"""Who may use each REST route and MCP tool. A new one needs a line here."""

from tests.access.cases import (
    AGENTS,
    DECIDERS,
    EVERYONE,
    HER_AGENTS,
    IN_CHARGE,
    NONE,
    READERS,
    SEE_ALL,
    USERS,
    Case,
    showing,
)

HER = {"person": "ana"}
SEEN = {"revision": 1}
PROPOSAL = {"kind": "fact", "text": "Lives in Lisbon", **HER}
DECISION = {"role": "vet", "decision": "Wait", "reasoning": "It is mild.", **HER}
RESULT = {"result": "It healed.", **HER}
REMOVAL = {"change": "remove", "item": "$fact", **HER}
OUTCOME = {"item": "$lesson", "result": "success"}
CHAT = {"messages": [{"role": "user", "content": "Hello."}], **HER}

REST = [
    Case("GET /api/v1/openapi.json", EVERYONE),
    Case("GET /api/v1/", NONE),
    Case("GET /api/other", NONE),
    Case("GET /api/v1/items", USERS, shown=READERS),
    Case("GET /api/v1/items?person=ana&waiting=true", USERS, shown=READERS),
    showing("GET /api/v1/items/$waiting", READERS),
    Case("GET /api/v1/items/$private", SEE_ALL),
    showing("POST /api/v1/items/$waiting/approve", DECIDERS, SEEN),
    Case("POST /api/v1/items/$private/approve", IN_CHARGE, SEEN),
    Case("POST /api/v1/items/$waiting/reject", DECIDERS, SEEN),
    Case("POST /api/v1/items/$fact/retire", DECIDERS, SEEN),
    Case("POST /api/v1/links", IN_CHARGE, HER),
    showing("GET /api/v1/people/ana/export", IN_CHARGE),
    Case("DELETE /api/v1/people/ana", IN_CHARGE),
    showing("POST /api/v1/context", HER_AGENTS, HER),
    Case("POST /api/v1/context", AGENTS, {"query": "feed"}, shown={"her agent"}),
    Case("POST /api/v1/conversations", HER_AGENTS, CHAT),
    Case("POST /api/v1/briefing", NONE, {"conversation": "c1"}),
    Case("POST /api/v1/history/read", AGENTS, {"ended": "c1"}),
    showing("GET /api/v1/search?q=pet&person=ana", HER_AGENTS),
    Case("GET /api/v1/search?q=pet", AGENTS, shown={"her agent"}),
    showing("GET /api/v1/profile?person=ana", HER_AGENTS),
    Case("POST /api/v1/profile/requests", HER_AGENTS, REMOVAL),
    Case("GET /api/v1/proposals?person=ana", HER_AGENTS),
    Case("POST /api/v1/proposals", HER_AGENTS, PROPOSAL),
    showing("GET /api/v1/items/$fact/state", HER_AGENTS),
    Case("GET /api/v1/items/$waiting/state", HER_AGENTS),
    Case("GET /api/v1/items/$private/state", NONE),
    Case("POST /api/v1/outcomes", HER_AGENTS, OUTCOME),
    Case("POST /api/v1/events", HER_AGENTS, {"type": "task_success", **HER}),
    showing("GET /api/v1/decisions?person=ana", HER_AGENTS),
    Case("POST /api/v1/decisions", HER_AGENTS, DECISION),
    Case("POST /api/v1/decisions", HER_AGENTS, DECISION | {"person": None, "relied_on": ["$rule"]}),
    Case("POST /api/v1/decisions/$decision/result", HER_AGENTS, RESULT),
    Case("POST /v1/traces", AGENTS, {"resourceSpans": []}),
]

MCP = [
    showing("TOOL get_context", HER_AGENTS, HER),
    showing("TOOL search_conversations", HER_AGENTS, {"query": "pet", **HER}),
    showing("TOOL view_profile", HER_AGENTS, HER),
    Case("TOOL list_pending", HER_AGENTS, HER),
    showing("TOOL explain_item", HER_AGENTS, {"item": "$fact"}),
    Case("TOOL explain_item", HER_AGENTS, {"item": "$waiting"}),
    Case("TOOL explain_item", NONE, {"item": "$private"}),
    Case("TOOL propose", HER_AGENTS, PROPOSAL),
    Case("TOOL request_profile_change", HER_AGENTS, REMOVAL),
    Case("TOOL report_outcome", HER_AGENTS, OUTCOME),
    Case("TOOL record_decision", HER_AGENTS, DECISION),
    Case("TOOL report_decision_result", HER_AGENTS, {"id": "$decision", **RESULT}),
    Case("TOOL study_next", NONE, HER),
    Case("TOOL study_answer", NONE, {"packet": "x", "notes": []}),
    showing("TOOL list_open_decisions", HER_AGENTS, HER),
]
