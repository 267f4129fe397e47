"""How a reader's context is shared among the parts of a packet, in tokens."""

import json
from dataclasses import dataclass

from django.utils.translation import gettext as _

from foundation.errors import SetupError
from learning.llm import configuration
from learning.llm.ask import estimate
from learning.llm.budget import likely_tokens
from learning.study import conf
from learning.study.answers import Answer
from learning.study.prompt import PROMPT

_LONGEST_REPLY = 8000
# A small model writes notes until it is stopped.
_STRICT_REPLY = 600
# Code and names take more tokens than prose of their length.
_MARGIN = 0.8
_SMALLEST_DATA = 400
# A request reserves several times what it is likely to cost, and the budget has to cover that.
_PACKETS_A_DAY = 10


@dataclass(frozen=True)
class Size:
    prompt: int
    data: int
    reply: int = _LONGEST_REPLY

    @property
    def instructions(self) -> int:
        return self.data * 25 // 100

    @property
    def known(self) -> int:
        return self.data * 15 // 100

    @property
    def errors(self) -> int:
        return self.data * 12 // 100


def for_agent(most: int | None = None) -> Size:
    prompt = estimate(PROMPT, {}, Answer, 0)
    whole = min(conf.PACKET_TOKENS(), most or conf.PACKET_TOKENS())
    return Size(prompt, max(whole - prompt, _SMALLEST_DATA))


def for_model() -> Size:
    context, size = configuration.context_tokens(), for_agent()
    reply = min(context // 4, _STRICT_REPLY if configuration.is_strict() else _LONGEST_REPLY)
    data = int((context - reply - size.prompt) * _MARGIN)
    if data < _SMALLEST_DATA:
        raise SetupError(
            _("A context of %s tokens is too small for a study. Give the model 4,096 or more.")
            % f"{context:,}"
        )
    affordable = max(configuration.daily_tokens() // _PACKETS_A_DAY, _SMALLEST_DATA)
    return Size(size.prompt, min(data, size.data, affordable), reply)


def tokens_of(value: object) -> int:
    return likely_tokens(json.dumps(value, ensure_ascii=False)) + 1
