"""The closed classes of words. Every other word is open: known to the dictionary, or invented."""


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


MODALS = word_set("can could may must should shall will")
AUXILIARIES = MODALS | word_set("is are was were do does did has have had be been being")
PARTICLES = word_set("on off in out up down over away around through inside outside apart along ahead behind below")
PREPOSITIONS = word_set(
    """about above across after against along among around as at before behind below beneath beside between beyond by
    during for from in inside into near of off on onto outside over per than through throughout to toward towards under
    underneath upon via with within without"""
)
PRONOUNS = {
    **dict.fromkeys(("it", "its", "itself"), "it"),
    **dict.fromkeys(("they", "them", "their", "themselves", "themself"), "they"),
    **dict.fromkeys(("he", "him", "his", "himself", "she", "her", "herself"), "he"),
    **dict.fromkeys(("you", "your", "yourself"), "you"),
}
POSSESSIVES = word_set("its their his her your")
# Each stands for a determiner and a noun that names no class.
QUANTIFIERS = {
    **dict.fromkeys(("someone", "somebody"), ("a", "one")),
    **dict.fromkeys(("anyone", "anybody"), ("any", "one")),
    **dict.fromkeys(("everyone", "everybody", "those"), ("every", "one")),
    **dict.fromkeys(("nobody", "no-one"), ("no", "one")),
    "something": ("a", "thing"),
    "anything": ("any", "thing"),
    "everything": ("every", "thing"),
    "nothing": ("no", "thing"),
}
DETERMINERS = {
    **dict.fromkeys(("a", "an"), "a"),
    **dict.fromkeys(("the", "this", "that", "these"), "the"),
    **dict.fromkeys(("every", "each", "all"), "every"),
    "any": "any",
    "some": "some",
    "no": "no",
}
RELATIVES = word_set("that who whom which")
CONDITIONALS = word_set("if when whenever")
# They add nothing to the logic.
FILLERS = word_set(
    "also always too still certainly definitely necessarily automatically currently now already therefore"
)
DEGREES = word_set("very quite rather extremely really highly fully completely slightly somewhat fairly")

# Words that take a sentence outside the logic, and why.
OUTSIDE = {
    word: reason
    for reason, words in {
        "hedges": """usually often sometimes probably possibly perhaps maybe might generally typically normally rarely
            seldom hardly barely mostly likely unlikely tend tends almost nearly occasionally frequently commonly
            mainly especially particularly apparently allegedly supposedly seem seems would""",
        "counts only some of a class": "most many few several much half",
        "limits a claim in a way that a rule cannot": "only except otherwise else instead until just solely",
        "compares identities": "another other others same different together respectively latter",
        "gives a reason or a contrast, not a rule": "because since although though while whereas despite so thus hence",
        "reports a belief or a saying": "think thinks believe believes say says said suppose supposes hopes whether",
        "has no fixed meaning in a rule-base": "i me my we our such what where why how ever",
    }.items()
    for word in words.split()
}

CLOSED = frozenset().union(
    AUXILIARIES, PARTICLES, PREPOSITIONS, PRONOUNS, QUANTIFIERS, DETERMINERS, RELATIVES, CONDITIONALS, FILLERS, OUTSIDE
) | word_set("and or but nor not never either neither both then unless there whose whoever whatever none yet")
# Function words that are names as well, when written so.
NAMES = word_set("A Will May IT US")
# And those that are nouns, after an article.
NOUNS = word_set("will can inside outside still")

_COUNTING = "zero one two three four five six seven eight nine ten eleven twelve"
NUMBERS = {word: str(value) for value, word in enumerate(_COUNTING.split())}
# "Things" and "ones" are anything at all. The rest are too, unless the theory says of something that it is one.
EMPTY_NOUNS = word_set("thing one")
VAGUE_NOUNS = word_set("person individual object item entity")
PERSON_NOUNS = word_set(
    """one person individual man woman child boy girl adult student teacher farmer employee worker manager customer
    member user driver patient doctor nurse mechanic citizen resident applicant visitor guest player owner parent
    passenger"""
)
# "The animal" can take up "a dog".
WIDE_NOUNS = word_set("animal creature beast plant vehicle device machine substance material")
INVARIANT_PLURALS = word_set(
    "fish sheep deer moose salmon trout bison shrimp squid species series aircraft staff cattle"
)
# Things that are true of a pair, and of neither alone.
MUTUAL = word_set(
    """friend sibling brother sister cousin twin partner colleague neighbor neighbour enemy rival classmate couple
    spouse married related connected linked joined adjacent equal similar parallel opposite meets"""
)
WEATHER = word_set(
    """rains raining rainy snows snowing snowy sunny cloudy windy foggy stormy night nighttime day daytime morning
    evening winter spring summer autumn weekday weekend holiday monday tuesday wednesday thursday friday saturday
    sunday"""
)
# A fake gun is not a gun.
PRIVATIVES = word_set("fake false former alleged artificial counterfeit future potential possible would-be imaginary")

LINKING_VERBS = word_set("become feel look appear remain stay turn get grow taste smell sound act")
HAVING_VERBS = word_set("has contains includes")
# What is wanted need not exist.
WANTING_VERBS = word_set("wants needs seeks requires")
GIVING_VERBS = word_set("give send show offer lend sell teach tell owe bring pay grant award assign deny charge issue")
TAKE_INFINITIVE = word_set(
    """allowed permitted required eligible ready entitled authorized authorised qualified safe free easy hard obliged
    need want like love try know learn fail refuse plan agree"""
)
SAME_IN_THE_PAST = word_set("cut put hit read set shut split spread hurt quit cost")
# The dictionary has no frequencies, and lists these as nouns too: "has wings and flies".
MOSTLY_VERBS = word_set(
    """fly swim run walk jump climb crawl dive hop bark sing roar sleep eat drink hunt bite sting work float sink melt
    burn glow shine move grow breathe talk read write pass fail win start stop like need see visit chase give lay make
    take get go live help hibernate"""
)

# The words below do not change how a sentence is read. They decide only whether an answer is verified.

# A fact with one of these verbs tells of no change. With any other verb, it may.
STATIC_VERBS = word_set(
    """have contain include own hold carry wear belong live work study speak know like love hate prefer admire respect
    trust fear need want require see hear watch follow guard help teach avoid resemble depend border surround orbit
    manage support listen"""
)
# These tell of a habit between two named things in a rule-base ("the cat chases the mouse"), and elsewhere of an event.
HABIT_VERBS = word_set("chase eat visit")
# Sharing one of these does not make two claims about the same matter.
LIGHT_VERBS = word_set("get make take give need")
# They withdraw or deny something without saying "not".
CANCELLING = PRIVATIVES | word_set(
    """exempt exemption exception exclude excuse waive immune optional free prohibit forbid ban bar deny refuse reject
    disqualify suspend expel revoke cancel repeal withdraw forfeit lose expire lapse retire void obsolete dead late
    stale blank mock phony sham wrong untrue incorrect myth mistake lie liar joke rumour rumor non ex off-limits"""
)
PERMITTING = word_set("allow permit welcome accept admit apply")
# What is said of these may be said of the theory's own sentences.
TEXT_NOUNS = word_set("claim sentence statement rule policy law regulation story belief idea report text above")
# Those that `NUMBERS` lacks. The grammar takes them for ordinary words.
NUMBER_WORDS = word_set(
    """thirteen fourteen fifteen sixteen seventeen eighteen nineteen twenty thirty forty fifty sixty seventy eighty
    ninety hundred thousand million billion dozen pair twice quarter multiple enough"""
)
_OPPOSITES = """big large huge/small little tiny, tall long/short, heavy/light, hot warm/cold cool, wet/dry,
    fast quick/slow, hard/soft easy, strong/weak, old/young new, rich wealthy/poor, full/empty hungry,
    open/shut closed locked, clean/dirty, safe harmless/dangerous toxic poisonous, awake/asleep, happy/sad angry,
    loud noisy/quiet silent, bright light/dark, cheap/expensive, well healthy/ill sick, sweet/sour bitter, thick/thin,
    tame gentle friendly/wild fierce aggressive, wide/narrow, high/low, public/private, solid/liquid, present/absent,
    good/bad, black/white, guilty/innocent, married/single"""
# Nothing has attributes from both sides of a pair.
OPPOSITES = [tuple(map(word_set, pair.split("/"))) for pair in _OPPOSITES.split(",")]
COLOURS = word_set("red orange yellow green blue purple pink brown black white grey gray")
