"""What a stemmer does not know about English."""

_STOP_WORDS = """
a about am an and any are as at be been being but by can could d did didn do does doesn doing don
for from had has have having he her here hers him his how i if in into is isn it its just ll m may
me might my no not of on or our over re s shall she should so some t than that the their them there
these they this those to too us ve very was wasn we were what when where which who whom whose why
will with would you your
"""

# Each group is a base form and then its irregular forms. Forms that are also common words of
# another meaning (left, saw, rose, bit) are left out.
_IRREGULAR = """
become became, begin began begun, bite bitten, blow blew blown, break broke broken, bring brought,
build built, buy bought, catch caught, child children, choose chose chosen, come came, deal dealt,
dig dug, draw drew drawn, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen,
feed fed, feel felt, fight fought, find found, fly flew flown, foot feet, forget forgot forgotten,
freeze froze frozen, get got gotten, give gave given, go went gone goes, grow grew grown,
hang hung, hear heard, hide hid hidden, hold held, index indices, keep kept, knife knives,
know knew known, lead led, learn learnt, lend lent, lose lost, make made, man men, mean meant,
meet met, mouse mice, pay paid, ride rode ridden, run ran, say said, see seen, seek sought,
sell sold, send sent, shake shook shaken, show shown, sing sang sung, sit sat, sleep slept,
speak spoke spoken, spend spent, stand stood, steal stole stolen, swim swam swum, take took taken,
teach taught, tell told, think thought, throw threw thrown, tooth teeth, understand understood,
wake woke woken, wear wore worn, wife wives, win won, woman women, write wrote written
"""

STOP_WORDS = frozenset(_STOP_WORDS.split())
BASE_FORMS = {
    form: base for base, *forms in map(str.split, _IRREGULAR.split(",")) for form in forms
}

_FILLER = """
able actually add after again ago all almost already also always amazing another anything anyway
around ask awesome back bad because before best better big both bring call cannot change check come
cool couldn current day definitely different done down each easy either else enough even ever every
everything exactly feel few file find fine first follow forward fun get give glad go gonna good
great guess happen happy hard haven hear hello help hey hi hope idea instead issue keep kind know
last lately let life like little long look lot love made make many maybe mean more most much must
need never new next nice nothing now off oh okay once one only other out own part people please
pretty proceed provide put question quite rather ready really recent remember right run same say see
seem set share since something sometimes soon sorry sound start still stuff such super sure take
talk tell thank thing think though through time today together totally try two under until up use
user using via wait want way week well while within without won work wouldn wow yeah year yep yes
yesterday yet
"""

# Words that fill conversations on any subject, and so are never a topic.
FILLER = frozenset(_FILLER.split())
