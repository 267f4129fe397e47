"""Who may use each page. A new route needs a line here."""

from tests.access.cases import (
    ADMIN,
    DECIDERS,
    EVERYONE,
    IN_CHARGE,
    NONE,
    READERS,
    SEE_ALL,
    USERS,
    WRITERS,
    Case,
    about_her,
    listing,
    showing,
)
from tests.access.trying import Upload
from tests.access.world import SCENARIO

HER = {"person": "$ana"}
ERASE = {"confirm": "erase"}
WAITING = {"item": "$waiting", "revision": "1"}
CHAT = Upload("chat.json", '{"messages": [{"role": "user", "content": "Hello."}]}')
YAML = Upload(
    "s.yaml", "scenarios:\n- id: goat\n  " + SCENARIO.format(word="goat").replace("\n", "\n  ")
)
LLM = {"url": "https://llm.invalid/v1", "model": "m", "daily_tokens": "9"}

OPEN = [
    Case("GET /healthz", EVERYONE),
    Case("GET /readyz", EVERYONE),
    Case("GET /metrics", NONE),
    Case("GET /static/icon.svg", EVERYONE),
    Case("GET /sign-in/", EVERYONE),
    Case("POST /sign-in/", EVERYONE, {"username": "ana"}, status=422),
    Case("GET /sign-in/oidc/", NONE),
    Case("GET /sign-in/oidc/callback/", NONE),
    Case("GET $sign_in_link", EVERYONE),
    Case("POST /sign-in/guessed?invited", NONE),
]

OWN_ACCOUNT = [
    Case("POST /sign-out/", USERS),
    Case("GET /settings/", USERS),
    Case("GET /navigation/", USERS),
    Case("GET /pulse/", USERS),
    Case("POST /my-data/link/", IN_CHARGE, HER),
    Case("GET /settings/password/", USERS),
    Case("POST /settings/password/", USERS, {"new_password1": "a"}, status=422),
    Case("GET /settings/language/", USERS),
    Case("POST /settings/language/", USERS, {"language": "en"}),
    Case("GET /settings/tokens/", USERS),
    Case("POST /settings/tokens/", WRITERS, {"holder": "user"}),
    Case("POST /settings/tokens/$token/revoke/", IN_CHARGE),
    Case("GET /api/v1/docs", USERS),
    Case("GET /api/v1/docs/swagger-ui-init.js", USERS),
]

ADMINISTRATION = [
    Case("GET /people/users/", ADMIN),
    Case("POST /people/users/", ADMIN, {"name": "eve", "role": "admin"}),
    Case("GET /people/users/$user/", ADMIN),
    Case("POST /people/users/$user/", ADMIN, {"role": "admin", "active": "on"}),
    Case("POST /people/users/$user/", ADMIN, {"invite": ""}),
    Case("POST /people/users/$user/delete/", ADMIN, {"confirm": "delete"}),
    Case("POST /settings/tokens/", ADMIN, {"holder": "agent", "agent": "clinic", "learn": "on"}),
    Case("POST /settings/llm/", ADMIN, LLM),
    Case("POST /settings/llm/test/", ADMIN, {"url": ""}),
    Case("POST /settings/llm/choose/", ADMIN, {"name": "none"}, status=422),
    Case("POST /settings/llm/remove/", ADMIN),
    Case("POST /llm/estimate/", ADMIN),
    Case("POST /llm/read/", ADMIN, {"tokens": "0"}),
    Case("POST /llm/skip/", ADMIN),
    Case("POST /llm/retry/", ADMIN),
    Case(
        "POST /settings/notifications/",
        ADMIN,
        {"url": "json://hooks.invalid/new", "events": "waiting"},
    ),
    Case("POST /settings/notifications/$channel/", ADMIN, {"action": "remove"}),
    Case("GET /demo/", ADMIN),
    Case("POST /demo/", ADMIN),
    Case("POST /demo/remove/", ADMIN),
    Case("GET /audit/?person=$ana", USERS, shown=READERS),
    Case("GET /audit/?format=csv", USERS),
    Case("POST /audit/verify/", {"admin", "auditor"}),
]

REVIEW = [
    *listing("/"),
    *listing("/?q=paints"),
    Case("GET /?item=$waiting&mode=merge", USERS, shown=READERS),
    Case("GET /?item=$private&mode=edit", USERS),
    Case("POST /", DECIDERS, {"action": "approve", **WAITING}),
    Case("POST /", DECIDERS, {"action": "bulk-reject", "seen": "$waiting:1"}),
    Case("POST /", DECIDERS, {"action": "merge", "into": "$fact", **WAITING}),
    Case("POST /", IN_CHARGE, {"action": "merge", "into": "$private", **WAITING}),
    Case("POST /", IN_CHARGE, {"action": "approve", "item": "$private", "revision": "1"}),
    Case("POST /", ADMIN, {"action": "bulk-reject", "seen": ["$bobs:1", "$waiting:1"]}),
    Case("POST /", WRITERS, {"action": "undo"}, status=409),
    *(
        showing(f"GET /items/${name}/", READERS)
        for name in ("waiting", "fact", "preference", "skill", "lesson", "scenario", "rule")
    ),
    Case("GET /items/$private/", SEE_ALL),
    showing("GET /items/$preference/?mode=edit", READERS),
    Case("POST /items/$waiting/", DECIDERS, {"action": "reject", **WAITING}),
    Case("POST /items/$bobs/", DECIDERS, {"action": "snooze", **WAITING}),
    Case("GET /items/$fact/decided/", USERS),
    showing("GET /items/$waiting/writes/", READERS),
    showing("GET /instructions/lines/$line/", SEE_ALL | {"owner"}),
    Case("POST /mentions/$mention/mark/", DECIDERS, {"wrong": "yes"}),
    Case("POST /items/$preference/widen/", DECIDERS, {"revision": "1", "cause": "other_project"}),
    showing("GET /items/$guard/", READERS),
    showing("GET /items/$guard/past-calls/", READERS),
    Case("GET /items/$preference/guard/", DECIDERS, shown=DECIDERS),
    Case("POST /items/$preference/guard/", DECIDERS, {"command": "tease"}),
    Case("GET /knowledge/guard/add/?person=$ana", IN_CHARGE, shown=IN_CHARGE),
    Case("POST /knowledge/guard/add/", IN_CHARGE, {"rule": "$preference", **HER}),
    Case("POST /items/$fact/erase/", DECIDERS, ERASE),
    Case("POST /items/$private/erase/", IN_CHARGE, ERASE),
    Case("POST /items/$lesson/share/", {"admin", "reviewer"}, {"agent": "$support"}),
    *listing("/knowledge/fact/"),
    *(
        Case(f"GET /knowledge/{kind}/?person=$ana", READERS, shown=READERS)
        for kind in ("preference", "skill", "lesson", "scenario", "methodology")
    ),
    Case("POST /knowledge/fact/", DECIDERS, {"action": "bulk-retire", "seen": "$fact:1"}),
    Case("GET /knowledge/lesson/add/?person=$ana", IN_CHARGE),
    Case(
        "POST /knowledge/preference/add/",
        IN_CHARGE,
        {"text": "Be brief", "type": "personal_style", **HER},
    ),
    *about_her("/facts/erase/$category/", READERS),
    Case("POST /facts/erase/$category/", DECIDERS, ERASE | HER),
    Case("POST /bridge/$preference/retry/", DECIDERS),
    Case("POST /standing/$preference/undo/", DECIDERS, status=409),
    Case("POST /trust/$lesson/outcome/", DECIDERS, {"result": "success", "key": "k"}),
    Case("POST /backtests/$rule/", DECIDERS, {"file": Upload("rows.csv", "dip,gain\n2,1\n")}),
    *listing("/insights/", NONE),
    *about_her("/playground/?query=feed", READERS),
    Case("GET /playground/?person=$ana&agent=$clinic&query=calm", READERS),
    *listing("/decisions/"),
    Case("POST /decisions/$decision/result/", DECIDERS, {"result": "It healed."}),
    Case("POST /decisions/$reported/verdict/", DECIDERS, {"verdict": "right"}),
    *about_her("/library/"),
    *about_her("/library/scenarios.yaml", READERS),
    Case("POST /library/import/", IN_CHARGE, {"file": YAML, **HER}),
    Case("POST /library/switch/", ADMIN, {"on": "debug-a-failure", **HER}),
]

HISTORY = [
    *listing("/conversations/"),
    Case("GET /conversations/?agent=$clinic&project=$private_project", USERS),
    showing("GET /conversations/$talk/", READERS),
    Case("GET /conversations/$private_talk/", SEE_ALL),
    Case("POST /conversations/$talk/erase/", DECIDERS, ERASE),
    Case("POST /conversations/$private_talk/erase/", IN_CHARGE, ERASE),
    Case("GET /conversations/import/", USERS, shown=SEE_ALL),
    Case("POST /conversations/import/", WRITERS, {"files": CHAT}),
    Case("POST /conversations/import/", IN_CHARGE, {"files": CHAT, **HER}),
    *about_her("/conversations/projects/"),
    Case(
        "POST /conversations/projects/",
        IN_CHARGE,
        {"project": "$private_project", "into": "$project"},
    ),
    Case("GET /study/", USERS, shown={"owner"}),
    Case("GET /study/?person=$ana", READERS, shown=SEE_ALL),
    *about_her("/study/progress/"),
    Case("POST /study/instructions/", IN_CHARGE, {"files": Upload("CLAUDE.md", "- Hi"), **HER}),
    Case("POST /study/instructions/$instructions/remove/", IN_CHARGE),
    Case("POST /study/clear/", WRITERS, {"items": "$waiting"}),
    Case("GET /repeats/", USERS, shown={"owner"}),
    Case("GET /repeats/?person=$ana", READERS, shown=SEE_ALL),
    Case("POST /repeats/", IN_CHARGE, {"repeat": "$repeat", "action": "dismiss", **HER}),
    *about_her("/search/", READERS),
    *about_her("/search/?q=pet", READERS),
    Case("GET /search/?q=pet&agent=clinic&person=$ana", READERS),
    Case("GET /memories/", USERS, shown={"owner"}),
    showing("GET /memories/?person=$ana", SEE_ALL),
    Case("POST /memories/audit/", IN_CHARGE, {"files": Upload("MEMORY.md", "- Hi"), **HER}),
    Case("POST /memories/audit/", ADMIN, {"path": "$home/notes.md"}),
    Case("POST /memories/audit/", ADMIN, {"again": "", **HER}),
    Case("POST /memories/sources/$source/remove/", IN_CHARGE),
    Case("POST /agents/hosts/hermes/memory/", ADMIN, HER),
    Case("POST /agents/hosts/hermes/memory/", IN_CHARGE, {"stop": "", **HER}),
    Case("POST /items/$waiting/memory/", IN_CHARGE, status=409),
]

BACKGROUND = [
    Case("GET /jobs/", USERS, shown=SEE_ALL),
    Case("POST /jobs/$job/retry/", IN_CHARGE),
    Case("POST /jobs/$job/dismiss/", IN_CHARGE),
    *listing("/curator/", SEE_ALL),
    Case("POST /curator/", IN_CHARGE, {"action": "dry-run", **HER}),
    Case("POST /curator/$run/roll-back/", IN_CHARGE),
    *about_her("/dreams/"),
    Case("POST /dreams/now/", IN_CHARGE, HER),
    Case("POST /dreams/release/", IN_CHARGE, {"on": "yes", **HER}),
    showing("GET /dreams/$report/", SEE_ALL),
    Case("POST /dreams/$report/noise/", IN_CHARGE),
]

PEOPLE = [
    Case("GET /people/?q=ana", USERS),
    *about_her("/my-data/"),
    showing("GET /my-data/export/?person=$ana", IN_CHARGE),
    Case("POST /my-data/pause/", IN_CHARGE, {"paused": "yes", **HER}),
    Case("POST /my-data/forget/", IN_CHARGE, {"confirm": "forget", **HER}),
    Case("POST /my-data/start-again/", WRITERS),
    Case("GET /my-data/receipts/$receipt/", USERS),
    Case("POST /my-data/standing/", IN_CHARGE, {"type": "personal_style", **HER}),
    Case("POST /my-data/tags/", IN_CHARGE, HER),
    *about_her("/my-data/questions/"),
    Case("POST /my-data/questions/", IN_CHARGE, {"name": "Ana", **HER}),
]

DELIVERY = [
    *about_her("/agents/"),
    Case("POST /agents/pause/", IN_CHARGE, HER),
    Case("POST /agents/$support/switches/", {"admin", "reviewer"}, {"learns_profile": "on"}),
    Case("GET /agents/hosts/codex/?person=$ana", ADMIN),
    Case("POST /agents/hosts/codex/", ADMIN, HER),
    Case("POST /agents/hosts/codex/import/", ADMIN),
    Case("POST /agents/connections/$connection/read/", IN_CHARGE),
    Case("POST /agents/connections/$connection/disconnect/", ADMIN),
    Case("GET /agents/targets/new/?person=$ana", ADMIN),
    Case(
        "POST /agents/targets/new/", ADMIN, {"type": "markdown", "location": "$home/new.md", **HER}
    ),
    showing("GET /agents/targets/$target/", READERS),
    showing("GET /agents/targets/$private_target/", SEE_ALL),
    Case("POST /agents/targets/$target/retry/", DECIDERS),
    Case("POST /agents/targets/$private_target/retry/", IN_CHARGE),
    Case("POST /agents/targets/$target/documents/", ADMIN, {"path": "FOOD.md", "purpose": "food"}),
    Case("POST /agents/targets/$target/remove/", ADMIN),
    Case("POST /agents/deliveries/$delivery/restore/", DECIDERS),
    Case("POST /agents/deliveries/$private_delivery/restore/", IN_CHARGE),
    Case("POST /agents/cleanups/$cleanup/", ADMIN, {"give_up": ""}),
]

PAGES = OPEN + OWN_ACCOUNT + ADMINISTRATION + REVIEW + HISTORY + BACKGROUND + PEOPLE + DELIVERY

# The link is the permission, whoever holds it.
HER_LINK = [
    showing("GET /me/$her_link/", EVERYONE),
    showing("GET /me/$her_link/export/", EVERYONE),
    Case("POST /me/$her_link/", EVERYONE, {"action": "approve", **WAITING}),
    Case("POST /me/$her_link/forget/", EVERYONE, {"confirm": "forget"}),
]

OTHER_LINKS = [
    Case("GET /me/$his_link/?person=$ana", EVERYONE),
    Case("GET /me/$his_link/export/?person=$ana", EVERYONE),
    Case("GET /me/$her_link/receipt/", NONE),
    Case("GET /me/$forged_link/receipt/", NONE),
    Case("POST /me/$his_link/", NONE, {"action": "approve", **WAITING}),
    Case("POST /me/$her_link/", NONE, {"action": "erase", "item": "$skill", **ERASE}),
    *(
        Case(f"{method} /me/${link}/{page}", NONE, {"confirm": "forget"})
        for link in ("forged_link", "expired_link")
        for method, page in [("GET", ""), ("GET", "export/"), ("POST", "forget/")]
    ),
]
