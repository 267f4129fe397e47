"""What an English statement in the first person is about, judged by how it opens."""

import re
from typing import NamedTuple

from foundation.text.attributes import attribute_of
from foundation.text.patterns import regex
from foundation.text.vocabulary import LANGUAGES
from profiles.statements import verbs
from profiles.statements.candidates import Strength
from profiles.statements.values import Category

WISHES = "wishes"


class Topic(NamedTuple):
    category: Category
    key: str
    strength: Strength


ADV = (
    r"(?:(?:(?!apply|rely|reply)\w+ly|also|just|still|now|always|often|sometimes|very|much|quite"
    r"|so|super|pretty|rather|somewhat|kind of|do(?! not)|tend to) )*"
)
NOT = r"(?:do not|don't|never|no longer|cannot|can't|will not|won't) "
_COUNT = r"(?:an?|one|two|three|four|five|six|\d+|no|twin)"
_KIN = (
    r"(?:wife|husband|partner|spouse|girlfriend|boyfriend|fianc\w+|son|daughter|kid|child|children"
    r"|baby|toddler|brother|sister|sibling|twin|grand\w+)s?"
)
OTHERS = (
    rf"(?:{_KIN}|(?:step)?(?:m[ou]m|mother|dad|father|parent)s?|family|uncle|aunt|cousin|niece"
    r"|nephew"
    r"|(?:friend|boss|manager|colleague|co-?worker|teammate|neighbou?r|roommate|client|customer"
    r"|user"
    r"|student|teacher|doctor|landlord|patient)s?|ex)"
)
_PETS = r"(?:dog|cat|pupp(?:y|ie)|kitten|pet|parrot|rabbit|hamster|horse|turtle|bird|snake)s?"
_LIKES = (
    r"(?:prefer|like|love|enjoy|adore|favou?r|value|appreciate|prioriti[sz]e|gravitate|thrive"
    r"|care (?:\w+ )?about|opt for|insist on|lean towards?|stick (?:to|with)|swear by"
    r"|would (?:much |always )?rather|believe in|want to avoid)"
)
_DISLIKES = (
    rf"(?:dislike|hate|detest|despise|loathe|avoid|refuse|distrust|oppose|object to|struggle"
    rf"|(?:try|choose) (?:to avoid|not to)|(?:stay|steer) (?:away|clear)|{NOT}{ADV}"
    r"(?:like|enjoy|love|stand|bear|tolerate|care for|trust|believe in|support|handle))"
)

REACTION = regex(
    r"\b(?<=\w )(?:makes?|gives?) me\b|\b(?:bores?|annoys?|scares?|bothers?|appeals? to"
    r"|interests?|agree with|matters? (?:a lot )?to) me\b"
    r"|\b(?:important|essential|a must|a deal.?breaker|not|best) (?:to|for) me\b"
)

# In order: the first topic that matches is taken. "~" stands for any adverbs.
_TOPICS = {
    Topic(Category.CONTEXT, "location", Strength.LIKELY): (rf"i ~{NOT}live in",),
    Topic(Category.CONTEXT, "names", Strength.CLEAR): (
        r"my (?:\w+ ){0,2}(?:nickname|codename|handle|surname|last name) is",
        r"my (?:github|gitlab) (?:user ?name|account) is",
    ),
    Topic(Category.CONTEXT, "tools", Strength.CLEAR): (
        r"i ~am on (?:an? )?(?:macos|mac|macbook|windows|linux|ubuntu|debian|fedora|nixos)"
        r"(?= ?[\d.]*(?:$| with \S+$))",
    ),
    Topic(Category.CONTEXT, "allergy", Strength.CLEAR): (
        r"i ~am ~(?:not )?(?:allergic|\w+[ -]intolerant|intolerant)",
        r"i ~have (?:\w+ ){0,4}(?:allerg(?:y|ies)|intolerance)",
    ),
    Topic(Category.CONTEXT, "diet", Strength.CLEAR): (
        r"i ~am ~(?:not |no longer )(?:an? )?(?:vegan|vegetarian)",
        r"i ~(?:follow|keep|eat|adhere to|am on) [\w ,-]{0,40}(?:diet|kosher|halal)",
    ),
    Topic(Category.CONTEXT, "diet", Strength.LIKELY): (rf"i ~(?:{NOT})?~(?:eat|drink|consume)",),
    Topic(Category.CONTEXT, "health", Strength.CLEAR): (
        r"i ~(?:am|have) (?:type \w+ )?(?:diabet\w+|asthma\w*|adhd|dyslexi\w|c[eo]+liac"
        r"|colou?r.?blind|deaf|autis\w+|pregnant)",
    ),
    Topic(Category.CONTEXT, "health", Strength.LIKELY): (
        r"i ~(?:use an? (?:wheelchair|cane|hearing aid|screen reader)|suffer from"
        r"|was diagnosed|(?:have|get) (?:\w+ ){0,2}(?:migraines|arthritis|insomnia|pain|pressure))",
    ),
    Topic(Category.CONTEXT, "pets", Strength.CLEAR): (
        rf"i ~(?:have|own|adopted) {_COUNT} (?:[\w-]+ ){{0,2}}{_PETS}"
        r"(?=$|,| (?:named|called|and|who|at)\b)",
        rf"my {_PETS}(?:'s name is| is (?:called|named))",
        r"i ~(?:have|own|adopted) an? (?:\w+ ){0,2}(?:beagle|lab|labrador|retriever|poodle|terrier"
        r"|collie|corgi|husky|shepherd|spaniel|pug|tabby) (?:named|called)",
    ),
    Topic(Category.CONTEXT, "family", Strength.CLEAR): (
        rf"i ~have {_COUNT} (?:[\w-]+ ){{0,3}}{_KIN}(?=$|,| (?:named|called|and|who|aged|all)\b)",
        rf"my {_KIN}(?:'s name is| is (?:called|named))",
    ),
    Topic(Category.CONTEXT, "family", Strength.LIKELY): (
        r"i ~(?:am (?:married|divorced|engaged|an only child)|live (?:with|alone))",
    ),
    Topic(Category.EXPERTISE, "languages", Strength.CLEAR): (
        rf"i ~(?:{NOT})?(?:speak|am fluent in|am learning|am a native) (?:\w+ ){{0,2}}"
        rf"(?:{LANGUAGES})",
    ),
    Topic(Category.EXPERTISE, "experience", Strength.CLEAR): (
        r"i ~have (?:\w+ ){1,3}years(?: of|')? (?:\S+ ){0,2}experience",
        r"i ~am ~new to (?!this|the|that|it\b|all)",
    ),
    Topic(Category.EXPERTISE, "experience", Strength.LIKELY): (
        r"i ~have (?:been \w+ing|worked|used|written|done) .*"
        r"(?:for .*(?:years?|decades?)|since (?:\d{4}|i was))",
        r"i ~(?:am ~(?:not )?~(?:an? )?(?:\w+ )?(?:new to|beginner|novice|expert|experienced"
        r"|proficient|(?:un)?familiar with|fluent|good at|bad at|self-taught)|speciali[sz]e"
        r"|know how to|know \S+ (?:very |pretty )?well|have (?:no|little|some|a lot of) experience"
        r"|have a background)",
    ),
    Topic(Category.EXPERTISE, "education", Strength.LIKELY): (
        r"i ~(?:stud(?:y|ied)|am studying|major(?:ed)?|graduated|(?:have|hold) an? (?:\S+ )?"
        r"(?:degree|phd|master's|doctorate|mba)|(?:attend|am in|go to) (?:\w+ )?"
        r"(?:school|college|university))",
    ),
    Topic(Category.STYLE, "learning style", Strength.LIKELY): (
        r"i ~(?:(?:learn|work|think|focus|retain|absorb|understand) (?:\w+ ){0,2}(?:best|better)"
        r"|am an? [\w-]+ (?:learner|thinker))",
    ),
    Topic(Category.STYLE, "temperament", Strength.LIKELY): (
        r"i ~am ~(?:not )?(?:an? )?(?:introvert\w*|extrovert\w*|shy|night owl|early (?:bird|riser)"
        r"|perfectionist|\w+ person)",
    ),
    Topic(Category.PREFERENCE, "dislikes", Strength.LIKELY): (
        rf"i ~{_DISLIKES}",
        r"i ~(?:am ~(?:not ~(?:an? (?:\w+ )?fan|interested|into|keen|fond|comfortable|willing)"
        r"|averse|opposed|against|afraid of|scared of|terrified of|uncomfortable|uninterested"
        r"|unwilling|sensitive to)|have (?:\S+ ){0,3}(?:aversion|dislike|distaste|fear|phobia"
        r"|no interest|zero interest))",
    ),
    Topic(Category.PREFERENCE, "likes", Strength.LIKELY): (
        rf"i ~{_LIKES}",
        r"i ~(?:am ~(?:an? (?:\w+ ){0,3}(?:fan|lover|enthusiast)|interested in|into|keen on|fond of"
        r"|passionate|obsessed|drawn to|partial to|committed to)|have (?:\S+ ){0,3}"
        r"(?:preference|passion|interest in|soft spot))",
        r"i ~find (?!out|that |the |a |an |no )|my (?:\w+ )?"
        r"(?:favou?rites?|hobby|hobbies|preference)",
    ),
    Topic(Category.CONTEXT, "work", Strength.LIKELY): (
        r"i ~(?:work|teach|freelance|am (?:retired|self-employed|unemployed)|(?:run|own) "
        r"(?:my own|an? (?:\w+ ){0,2}(?:business|company|shop|startup|agency)))",
    ),
    Topic(Category.CONTEXT, "background", Strength.LIKELY): (
        r"i ~(?:grew up|was (?:born|raised)|used to|live|own|rent)",
    ),
    Topic(Category.CONTEXT, "tools", Strength.LIKELY): (
        r"i ~(?:use|(?:code|program|develop) in|write \S+ (?:daily|every day|at work))",
    ),
    Topic(Category.CONTEXT, "habits", Strength.LIKELY): (
        r"i ~(?:(?:always|never|only|usually|often|rarely|exclusively|mostly|typically|generally"
        r"|regularly|tend to) (?!\w+ed\b)\w+|play|collect|drive|listen|volunteer|practi[cs]e"
        r"|commute|(?!am|have|was)\w+ .*(?:every (?:day|morning|night|week\w*|\w+day)|daily"
        r"|on weekends|for a living|a (?:day|week)))",
    ),
    Topic(Category.CONTEXT, "identity", Strength.LIKELY): (
        r"i ~am an? (?!bit|little|lot|tad|few|step|good way)",
    ),
}
_COMPILED = {
    topic: regex(rf"(?:{'|'.join(patterns)})\b".replace("~", ADV))
    for topic, patterns in _TOPICS.items()
}


def topic_of(text: str) -> Topic:
    lower = text.lower()
    if (attribute := attribute_of(text)) and attribute.value:
        ranked = attribute.key.split()[0] in ("favorite", "preferred", "main", "primary", "default")
        category = Category.PREFERENCE if ranked else Category.CONTEXT
        # "My main concern is…" and "I moved to Postgres" share their shape with lasting facts.
        shape = re.match(r"main|primary|default|preferred", attribute.key) or re.search(
            r"\b(?:am from (?:the|a) |this|that|it)\b", lower
        )
        unnamed = attribute.key == "employer" or " moved " in lower
        loose = bool(shape) or (unnamed and attribute.value.islower())
        return Topic(category, attribute.key, Strength.LIKELY if loose else Strength.CLEAR)
    for topic, pattern in _COMPILED.items():
        if pattern.match(lower):
            return topic
    if re.search(r"\b(?:is|are) my (?:\w+ )?favou?rite", lower):
        return Topic(Category.PREFERENCE, "likes", Strength.LIKELY)
    if REACTION.search(lower) or re.match(rf"i {ADV}(?:{NOT})?(?:want|need|would)\b", lower):
        return Topic(Category.PREFERENCE, WISHES, Strength.POSSIBLE)
    verb = next((word for word in lower.split()[1:] if not verbs.is_adverb(word)), "")
    return Topic(
        Category.CONTEXT, "background" if verbs.is_past(verb) else "about", Strength.POSSIBLE
    )
