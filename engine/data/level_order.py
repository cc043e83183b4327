"""The order of a category's levels that follows their meaning. The first is the baseline of every model."""

import re
from collections.abc import Sequence
from functools import lru_cache

from .levels import level_key

_MOST_WORDED, _MOST_NUMBERED = 300, 20_000  # more are names or codes, which nobody reads in order
_MOST_STEMS = 10
_LONGEST_LEVEL = 80

# Commas part the steps of a scale, and bars the spellings of one step.
_SEQUENCES = (
    "jan|january,feb|february,mar|march,apr|april,may,jun|june,jul|july,aug|august,sep|sept|september,oct|october,"
    "nov|november,dec|december",
    "mon|monday,tue|tues|tuesday,wed|weds|wednesday,thu|thur|thurs|thursday,fri|friday,sat|saturday,sun|sunday",
    "spring,summer,autumn|fall,winter",
    "morning,noon|midday,afternoon,evening,night",
    "before|pre,during|mid,after|post,follow up|followup",
    "early,mid|middle,late",
)
_GRADES = (
    "lowest,very low,low|lo|lower,lower middle|medium low,medium|med|mid|middle|moderate|normal|average|intermediate,"
    "upper middle|medium high,high|hi|higher|upper,very high,highest",
    "tiny|very small|extra small,small|short|light,medium|mid|middle|moderate,large|big|long|tall|heavy,"
    "very large|extra large|huge",
    "xxs,xs,s,m,l,xl,xxl",
    "l,m,h",
    "minimal|slight|trace,mild|weak|minor|some,moderate,severe|strong|major|marked,very severe|critical|extreme",
    "very poor|very bad|terrible,poor|bad,below average,fair|average|ok|okay,above average,good,very good,excellent",
    "much worse,worse,same|no change|unchanged|about the same,better,much better",
    "negative,neutral,positive",
    "almost never,rarely|seldom,occasionally,sometimes,often|frequently|regularly,very often|usually,"
    "almost always,always",
    "not at all,a little|slightly,somewhat,moderately,quite a bit|very|a lot,very much|extremely",
    "zero,one|first,two|second,three|third,four|fourth,five|fifth,six|sixth,seven|seventh,eight|eighth,nine|ninth,"
    "ten|tenth",
    "infant,child,teen|teenager|adolescent,young|young adult,adult|middle aged|middle,old|senior|elderly",
    "underweight,normal|normal weight|healthy,overweight,obese",
    "cold,cool,warm,hot",
    "slow,medium|moderate,fast",
    "easy,medium|moderate,hard|difficult",
    "former|ex|past,current",
)
_OPINIONS = tuple(
    f"strongly {no}|very {no}|completely {no}|extremely {no},{no},somewhat {no}|slightly {no},"
    f"neutral|neither|undecided|neither {yes} nor {no}|neither {no} nor {yes},"
    f"somewhat {yes}|slightly {yes},{yes},strongly {yes}|very {yes}|completely {yes}|extremely {yes}"
    for no, yes in (
        ("disagree", "agree"),
        ("dissatisfied", "satisfied"),
        ("unsatisfied", "satisfied"),
        ("unlikely", "likely"),
        ("unimportant", "important"),
        ("unhappy", "happy"),
    )
)
_STEPS = {
    scale: {word: step for step, words in enumerate(scale.split(",")) for word in words.split("|")}
    for scale in (*_SEQUENCES, *_GRADES, *_OPINIONS)
}
_UNTREATED = re.compile(
    r"(?:(?:negative|vehicle|healthy) )?controls?(?: group| arm)?|ctrl|placebo|none|never(?: \w+)?|baseline|reference"
    r"|untreated|unexposed|vehicle|sham|usual care|standard care|wild ?type|absent|no|no (?!answer|change|resp)\w{3,}"
)
_NO_ANSWER = re.compile(
    r"others?|unknown|missing|refused|unsure|not sure|don.?t know|no (?:answer|response)|not applicable|prefer not.*"
)
_NEGATED = re.compile(r"(?:non ?|not |un)(.+)")
_AMOUNT = re.compile(
    r"(?P<before>[<>≤≥=(\[ ]*|(?:under|below|less than|fewer than|up to|over|above|more than|at least) )[$€£¥]? ?"
    r"(?P<number>[-+]?(?:\d{1,3}(?:,\d{3})+(?![\d\])])|\d*\.?\d+(?:e[-+]?\d+)?|inf\b))(?P<after>.*)"
)
_BELOW = re.compile(r"[<≤]|under|below|less|fewer|up to|younger")
_ABOVE = re.compile(r"[>≥+]|over|above|more|at least|older")
_UNITS = {
    unit: size
    for units, size in {
        "ng nm": 1e-9,
        "μg ug mcg μm um μl ul": 1e-6,
        "mg mm ml": 1e-3,
        "cm cl": 1e-2,
        "k kg km": 1e3,
        "million": 1e6,
        "min mins minute minutes": 60,
        "h hr hrs hour hours": 3_600,
        "d day days": 86_400,
        "wk wks week weeks": 604_800,
        "mo month months": 2_629_800,
        "y yr yrs year years": 31_557_600,
    }.items()
    for unit in units.split()
}


def in_meaningful_order(levels: tuple[str, ...]) -> tuple[str, ...]:
    """A control first, and then by amount or along a known scale. Levels that show no order keep the one they have."""
    if not 1 < len(levels) <= _MOST_NUMBERED or max(map(len, levels)) > _LONGEST_LEVEL:
        return levels
    return _ordered(levels) if len(levels) <= _MOST_WORDED or _are_numbered(levels) else levels


def rating_scores(levels: Sequence[str]) -> dict[str, int]:
    """Integer scores from 1, lowest first, for the answers on a known scale of three steps or more. Else empty."""
    answers = {level: _words(level) for level in levels[:_MOST_WORDED] if not _NO_ANSWER.fullmatch(_words(level))}
    for scale in (*_GRADES, *_OPINIONS):
        steps = {"never": -1, "none": -1} | _STEPS[scale]
        if all(words in steps for words in answers.values()):
            used = {steps[words] for words in answers.values()}
            # An opinion has two like sides, so a step that nobody chose still takes its place.
            offered = sorted(used | {scale.count(",") - step for step in used} if scale in _OPINIONS else used)
            scores = {level: offered.index(steps[words]) + 1 for level, words in answers.items()}
            return dict(sorted(scores.items(), key=lambda pair: pair[1])) if len(used) > 2 else {}
    return {}


def _words(level: str) -> str:
    return " ".join(re.split(r"[\s_-]+", level.casefold())).strip(" .")


def _are_numbered(levels: tuple[str, ...]) -> bool:
    """Whether they are a few names with numbers. Those of one length are padded, and so in order already."""
    stems = {re.sub("[0-9]+", "", level) for level in levels[:: len(levels) // 100]}
    return len(stems) <= _MOST_STEMS and len(set(map(len, levels))) > 1


@lru_cache(maxsize=256)  # the columns of a wide table often share their levels
def _ordered(levels: tuple[str, ...]) -> tuple[str, ...]:
    words = {level: _words(level) for level in levels}
    spelled = set(words.values())

    def is_baseline(level: str) -> bool:
        negated = _NEGATED.fullmatch(words[level])
        return bool(_UNTREATED.fullmatch(words[level]) or (len(levels) == 2 and negated and negated[1] in spelled))

    # NO is Norway among other codes.
    are_codes = len(levels) > 2 and all(len(level) == 2 for level in levels)
    first = [level for level in levels if is_baseline(level) and not are_codes]
    rest = [level for level in levels if level not in first]
    answers = [level for level in rest if not _NO_ANSWER.fullmatch(words[level])]
    keys = _amounts(answers) or _steps([words[level] for level in answers]) or _numbered(answers)
    if keys:
        places = dict(zip(answers, keys, strict=True))
        rest = [*sorted(answers, key=places.__getitem__), *(level for level in rest if level not in places)]
    return (*first, *rest)


_Keys = list[tuple[float | str, ...]]


def _amounts(levels: Sequence[str]) -> _Keys:
    """Where each is a number or a range, such as <25, 25-29, [30,35) or 2 years or more."""
    found = [match for level in levels if (match := _AMOUNT.fullmatch(level_key(level).casefold().replace("−", "-")))]
    if len(found) < len(levels):
        return []
    sizes = [next((_UNITS[w] for w in re.findall(r"[^\W\d]+", each["after"]) if w in _UNITS), 1) for each in found]
    keys: _Keys = []
    for each, size in zip(found, sizes, strict=True):
        wording = each["before"] + each["after"]
        side = -1 if _BELOW.search(wording) else int(bool(_ABOVE.search(wording)))
        keys.append((float(each["number"].replace(",", "")) * size, side, *_parts(each["after"])))
    return keys


def _steps(levels: Sequence[str]) -> _Keys:
    """Where all lie on one scale, perhaps beside words that they share, as in low dose and high dose."""
    shared = set.intersection(*(set(level.split()) for level in levels)) if levels else set()
    bare = [" ".join(word for word in level.split() if word not in shared) for level in levels]
    if len(levels) < 3 and any(len(level) < 2 for level in bare):  # M and S may be married and single
        return []
    for names in (levels, bare):
        for steps in _STEPS.values():
            if all(name in steps for name in names):
                return [(steps[name],) for name in names]
    return []


def _numbered(levels: Sequence[str]) -> _Keys:
    """Site 2 before site 10."""
    keys: _Keys = [_parts(level) for level in levels]
    return keys if any(len(key) > 1 for key in keys) else []


def _parts(text: str) -> tuple[float | str, ...]:
    """Text and numbers by turns."""
    parts = re.split(r"([0-9]+(?:[.,][0-9]+(?![.,]?[0-9]))?)", text)
    return tuple(float(part.replace(",", ".")) if at % 2 else part for at, part in enumerate(parts))
