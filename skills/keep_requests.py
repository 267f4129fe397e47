"""Recognise a request to keep the work as a skill."""

import re

from foundation.text.served import without_served

_KEEP = re.compile(
    r"\b(?:save|keep|store|remember|record|capture|turn|make|add|package|convert|write)\b"
    r"(?:\s+(?:up|down))?\s+(?:all\s+)?(?:of\s+)?(?:this|that|it|these|those|what|the|how)\b"
    r"[^.?!\n]{0,60}?\b(?:as|into|to|an?)\s+(?:an?\s+|my\s+|your\s+)?(?:new\s+|reusable\s+)*skills?\b"
    r"(?![/'’-]| (?:file|folder|director|level|tree))"
    r"|\b(?:save|keep|store)\s+as\s+(?:a\s+)?skill\b"
    r"|\b(?:make|create|write|build)\s+(?:me\s+)?a\s+(?:new\s+|reusable\s+)*skill\s+"
    r"(?:(?:out\s+)?of|from|for)\s+(?:this|that|it|these|those|what)\b"
    r"|\b(?:this|that)\s+should\s+(?:be|become)\s+a\s+skill\b"
    r"|\b(?:remember|memori[sz]e)\s+(?:this|that|these|those)\s+"
    r"(?:procedure|workflow|process|routine|steps)\b"
    r"|\bremember\s+how\s+(?:to\s+do|you\s+did|we\s+did)\s+(?:this|that|it)\b"
    r"|(?:保存|存|记录|沉淀|做|总结|整理)(?:为|成)(?:一个)?\s?(?:技能|skill)|记住这个(?:流程|步骤)",
    re.IGNORECASE,
)
_DECLINED = re.compile(
    r"(?:\b(?:don['’]?t|do not|never|no need to|not|shouldn['’]?t|how (?:do|can|would) (?:i|you|we)"
    r"|did you)\b|不要|别|不用)[^.,;!?，。]{0,25}\Z",
    re.IGNORECASE,
)


def asks_to_keep(said: str) -> bool:
    text = without_served(said)[:4000]
    return any(
        not _DECLINED.search(text[max(0, match.start() - 60) : match.start()])
        for match in _KEEP.finditer(text)
    )
