"""What a column's name says of it. A name is only ever a hint: the values must bear it out."""

import re

ID_NAME = re.compile(
    r"(?:.*[\W_]|[pu]|uu)?(?:id|identifier)|.*(?-i:[a-z]I[dD])|id[\W_].*"
    r"|(?:row|obs|record|serial|case)[\W_]?(?:names?|n|no|num|number)?|index|no\.?|#",
    re.IGNORECASE,
)
MEASURE_NAME = re.compile(
    r"[xt]|.*(?:time|year|month|week|day|hour|min|sec|period|quarter|age|dose|step|trial|cycle).*", re.IGNORECASE
)
TIME_NAME = re.compile(r"t|yr|.*(?:time|date|year|month|week|day|quarter|period).*", re.IGNORECASE)
_UNITS = (
    "subj(?:ect)?|patient|participant|person|individual|volunteer|respondent|pupil|student|child|worker|employee"
    "|customer|user|household|animal|mouse|rat|chick|dog|cow|litter|plant|tree|plot|batch|lot|plate|cage"
    "|tank|unit|donor|specimen|device"
)
_PLACES = "site|centre|center|clinic|hospital|school|class|firm|company|store|district|block|cluster|family"
_UNIT_NAME, _PLACE_NAME = (
    re.compile(rf"(?:{words})[\W_]?(?:id|no\.?|nr|num|number|code|name|#)?", re.IGNORECASE)
    for words in (_UNITS, _PLACES)
)


def names_a_unit(name: str) -> bool:
    """As "subject" or "site_id" does: something that is sampled, and then measured several times.

    A plural, such as "customers", is a count.
    """
    return names_an_individual(name) or bool(_PLACE_NAME.fullmatch(name))


def names_an_individual(name: str) -> bool:
    """A new row is of a new patient, but may well come from a known site or store."""
    return bool(_UNIT_NAME.fullmatch(name) or ID_NAME.fullmatch(name))
