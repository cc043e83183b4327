"""Which value of a two-valued column means yes."""

from collections.abc import Mapping

_YES = {"1", "yes", "true", "positive", "pos", "+", "+ve", "present", "success", "pass", "passed", "case"}
_YES |= {"ja", "oui", "sí", "si", "sim"}
_NO = {"0", "no", "false", "negative", "neg", "-", "-ve", "absent", "control", "none", "nein", "non", "não"}
_INITIALS = ({"y": "yes", "n": "no"}, {"t": "true", "f": "false"})


def class_key(text: str) -> str:
    """Values with the same key are one class."""
    return text.strip().casefold()


def classes_of(counts: Mapping[str, int]) -> dict[str, list[str]]:
    """Each class under its commonest spelling, with all its spellings. Y beside Yes is the same answer."""
    keys = {text: class_key(text) for text in counts}
    for initials in _INITIALS:
        if set(keys.values()) <= {*initials, *initials.values()}:
            keys = {text: initials.get(key, key) for text, key in keys.items()}
    spellings: dict[str, list[str]] = {}
    for text, key in keys.items():
        spellings.setdefault(key, []).append(text)
    return {max(texts, key=counts.__getitem__): texts for texts in spellings.values()}


def meant_as_yes(one: str, other: str) -> str | None:
    """None if neither value says."""
    keys = [class_key(one), class_key(other)]
    for initials in _INITIALS:
        if {initials.get(key, key) for key in keys} == set(initials.values()):
            keys = [initials.get(key, key) for key in keys]
    for text, own, rival in ((one, *keys), (other, *keys[::-1])):
        if own in _YES or rival in _NO or rival in (f"{start}{own}" for start in ("not ", "no ", "non", "non-", "un")):
            return text
    return None
