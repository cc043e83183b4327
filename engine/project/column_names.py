"""What a column's name says of it. A name is only ever a hint: the values must bear it out."""

import re

ID_NAME = re.compile(
    r"(?:.*[\W_]|[pu]|uu)?(?:id|identifier)|.*(?-i:[a-z]I[dD])|id[\W_].*"
    r"|(?:row|obs|record|serial|case)[\W_]?(?:names?|n|no|num|number)?|index|no\.?|#",
    re.IGNORECASE,
)
FOLD_NAME = re.compile(r"(?:cv|k)?[\W_]?fold(?:[\W_]?(?:no|number))?", re.IGNORECASE)
MEASURE_NAME = re.compile(
    r"[xt]|.*(?:time|year|month|week|day|hour|min|sec|period|quarter|age|dose|step|trial|cycle).*", re.IGNORECASE
)
TIME_NAME = re.compile(r"t|yr|.*(?:time|date|year|month|week|day|quarter|period).*", re.IGNORECASE)
READINGS = re.compile(
    r"temp(?:erature)?|price|rate|ratio|level|index|mean|average|avg|median|percent(?:age)?|pct|share|per|speed|pressure"
    r"|humidity|concentration|ph|score|rating|stock|inventory|balance|reading|voltage|height|depth|age|close|°[cf]?|%|ppm|[km]w"
)
_AMOUNTS = re.compile(
    r"(?:sale|revenue|amount|total|quantitie|unit|count|order|visit|visitor|call|case|cost|ticket|passenger|customer"
    r"|receipt|payment|expense|trip|death|birth|click)s?|quantity|qty|sold|spend|profit|income|turnover|demand|volume"
    r"|rain(?:fall)?|precipitation|usage|consumption|production|umsatz|betrag|menge|ventes|ventas|[km]wh|[$€£¥]"
)
_CALENDAR_PARTS = {
    "year": r"(?:fiscal|financial|calendar|iso)?(?:year|yr)|fy|jahr|année|año",
    "quarter": r"quarter|qtr|quartal|trimestre",
    "month": r"month(?:ofyear)?|mon|mth|monat|mois|mes",
    "week": r"(?:iso)?week(?:ofyear)?|wk|kw|woche|semaine|semana",
    "day": r"day(?:ofmonth)?|tag|jour|día",
    "hour": r"hour(?:ofday|ending)?|hr|time|stunde|heure|hora",
}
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


def words_of(name: str) -> str:
    """As “start date”, of StartDate or start_date."""
    return " ".join(
        re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", name))
    ).casefold()


def measure_named(name: str) -> str:
    """The word in it that names a reading or, failing that, an amount."""
    words = re.findall(r"°?[^\W\d_]+|[%$€£¥]", re.sub(r"(?<=[a-z]{2})(?=[A-Z])", " ", name).casefold())
    return next((word for kind in (READINGS, _AMOUNTS) for word in words if kind.fullmatch(word)), "")


def calendar_part(name: str) -> str | None:
    """As "month" is of "Month No."."""
    bare = re.sub(r"[\W_]|(?:number|num|no|name)\.?$", "", name.casefold())
    return next((part for part, names in _CALENDAR_PARTS.items() if re.fullmatch(names, bare)), None)


def names_a_unit(name: str) -> bool:
    """As "subject" or "site_id" does: something that is sampled, and then measured several times.

    A plural, such as "customers", is a count.
    """
    return names_an_individual(name) or bool(_PLACE_NAME.fullmatch(name))


def names_an_individual(name: str) -> bool:
    """A new row is of a new patient, but may well come from a known site or store."""
    return bool(_UNIT_NAME.fullmatch(name) or ID_NAME.fullmatch(name))
