"""Tell the header from titles above it, and from a row of units below it."""

import re

import numpy as np
from msgspec import Struct

from ...base.arrays import Floats
from ...base.problems import Notice
from .descriptions import descriptions_end, is_label, key_column
from .missing import MISSING
from .options import NO_HEADER
from .separators import RULE
from .survey import Survey
from .wording import quoted, row_list

UNIT = re.compile(
    r"[(\[].*[)\]]|.*[°%$€£¥²³/].{0,8}|[kMGcmµμunphd]?(?:m|g|s|l|L|N|Pa|J|W|Wh|V|A|Hz|K|T|Ω|mol|bar|B)\^?[23]?|-+|1"
    r"|(?i:sec|seconds?|min|minutes?|h|hrs?|hours?|d|days?|weeks?|months?|yrs?|years?|deg ?[cf]?|c|f|rad|rpm|ppm|ppb"
    r"|psi|lbs?|ft|in|mi|mph|mpg|hp|db|usd|eur|gbp|counts?|units?|percent|pct|ohms?|volts?|met(?:er|re)s?|[ymd/-]{6,})"
)

STAMP = re.compile(r"[0-9]{1,2}:[0-9]{2}:[0-9]{2}")
UNITS_LABEL = re.compile(r"\W*(?:unit|einheit)", re.IGNORECASE)
_BRACKETED = re.compile(r"^[(\[]([^()\[\]]*)[)\]]$")
_PROVENANCE = re.compile(r"source|note|comment|frequency|release|published|updated|operator|version", re.IGNORECASE)


SMALL_WORDS = frozenset(
    {"the", "of", "is", "are", "was", "were", "and", "by", "for", "from", "with", "if", "to", "this"}
)
MOST_ROWS = 4  # of a header, on each side of its names


class Captions(Struct, frozen=True):
    """What the rows under a header say of each column, by its place."""

    units: dict[int, str] = {}
    labels: dict[int, str] = {}


class Top(Struct, frozen=True):
    """`header` is the grid's row of names, and `rows` all the header's rows. `first_data` counts the surveyed rows."""

    header: int | None
    rows: tuple[int, ...]
    names: tuple[str, ...]
    first_data: int
    notices: tuple[Notice, ...] = ()
    captions: Captions = Captions()


def find_header(head: Survey, chosen: int | None) -> Top:
    """With a header row chosen by the user, the survey starts at that row."""
    if chosen == NO_HEADER:
        return Top(None, (), (), 0)
    first = _first_data(head)
    header = 0 if chosen else _header_of_pairs(head, first)
    header = _best_header(head, first) if header is None else header
    if not chosen and first is not None and _is_numbered_header(head, first, header):
        header = first
    if header is None:
        start = first or 0
        message = f"Row {head.rows[start] + 1} looks like data, so the columns are numbered. Set the header row if not."
        return Top(None, (), (), start, (Notice("no-header", message),))
    row, notices = int(head.rows[header]), []
    top, start = header if chosen else _top_of_header(head, header), header + 1
    if not chosen and start + 1 < len(head.rows) and _completes(head, header, start):
        start += 1
    names = _joined(head, top, start) if start > top + 1 else head.grid.row(row)
    above = [head.texts(header)[column] for column in np.flatnonzero(head.filled[header] & head.value_columns)[:20]]
    only_marks = bool(above) and all(re.fullmatch(MISSING, name) for name in above)
    if start > top + 1:
        message = f"The names were joined from {row_list(head.rows[top:start] + 1)}. Set the header row to use one."
        notices.append(Notice("joined-header", message))
    elif not chosen and (only_marks or (head.is_value[header] & head.value_columns).any()):
        message = (
            f"Row {row + 1} was read as the header, though it holds values. If it is data, say there is no header."
        )
        notices.append(Notice("doubtful-header", message))
    below = start
    while start + 1 < len(head.rows) and start < below + MOST_ROWS and _is_units(head, start):
        start += 1
    start = descriptions_end(head, start)
    if start > below:
        text = quoted(", ".join(filter(None, head.texts(below))))
        rows = row_list(head.rows[below:start] + 1).capitalize()
        message = f"{rows} {'was' if start == below + 1 else 'were'} read as units or notes on the columns: {text}."
        notices.append(Notice("units-row", f"{message} If that is data, set the range."))
    if start > below + 1 and head.usual_count == 2 and is_label(names[key := key_column(head)]):
        # "Title" labels the name beside it, and not the dates below it.
        names[key] = "date" if np.isnan(head.numbers[start, key]) else ""
    rows_of_header = tuple(head.rows[top:start].tolist())
    captions = _captions(head, range(below, start), names)
    if start + 1 < len(head.rows) and _is_rule(head, start):
        start += 1
    return Top(row, rows_of_header, tuple(names), start, tuple(notices), captions)


def _captions(head: Survey, rows: range, names: list[str]) -> Captions:
    """From the first row of units, and the first of phrases such as a survey's questions."""
    units: dict[int, str] = {}
    labels: dict[int, str] = {}
    key = key_column(head)
    for index in rows:
        texts = {at: " ".join(text.split()) for at, text in enumerate(head.texts(index)) if head.is_word[index, at]}
        row_name = texts.pop(key) if is_label(texts.get(key, "")) else ""
        if _is_units(head, index, by_name=True):
            units = units or {at: _BRACKETED.sub(r"\1", text) for at, text in texts.items() if UNIT.fullmatch(text)}
        elif 2 * sum(" " in text for text in texts.values()) >= len(texts) and not _PROVENANCE.search(row_name):
            own = {at: _letters(name) for at, name in enumerate(names)}
            labels = labels or {at: text for at, text in texts.items() if _letters(text) != own.get(at)}
    return Captions(units, labels)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]", "", text).casefold()


def _header_of_pairs(head: Survey, first_data: int | None) -> int | None:
    """Settings look like the header of a table of two columns. It is the last of them, or else the first."""
    if first_data is None or head.usual_count != 2 or not head.value_columns[key := key_column(head)]:
        return None
    top = next((at for at in range(first_data, 0, -1) if head.follows_blank(at)), 0)
    named = [at for at in range(top, first_data) if head.is_word[at, key] and head.is_word[at].sum() == 2]
    named = [
        at for at in named if head.filled[at].sum() == 2 and not all(map(UNIT.fullmatch, filter(None, head.texts(at))))
    ]
    settings = (head.is_value[at].any() or is_label(head.texts(at)[key]) for at in range(top, first_data))
    if first_data - top < 3 or not named or not any(settings):
        return None
    label, end = head.texts(named[-1])[key], named[-1] + 1
    end += end < first_data and _is_units(head, end, by_name=True)
    # "No." can head a column of counts, but not one of dates or years.
    first_key = head.numbers[first_data, key]
    is_setting = is_label(label) and (np.isnan(first_key) or 1600 < first_key < 2100)
    return named[0] if is_setting or descriptions_end(head, end) > end else named[-1]


def _tells_apart(head: Survey, top: int, end: int) -> int:
    """How many of the columns of data these rows give a name of their own."""
    used, names = np.asarray(head.filled[end:].any(axis=0)), _joined(head, top, end)
    return len({name for name, has_data in zip(names, used, strict=True) if name and has_data})


def _top_of_header(head: Survey, header: int) -> int:
    """A row above joins the header if it names groups of columns whose own names repeat, are blank, or only count."""
    top = header
    while top > max(0, header - MOST_ROWS) and head.rows[top - 1] + 1 == head.rows[top]:
        is_title = not head.filled[top - 1, np.argmax(head.filled[header:].any(axis=0)) + 1 :].any()
        used = head.filled[header:].any(axis=0)
        overhangs = np.count_nonzero(head.filled[top - 1] & ~used) > 1
        counts = top == header and head.is_value[header].any() and not head.filled[header, used].all()
        more = _tells_apart(head, top - 1, header + 1) > _tells_apart(head, top, header + 1)
        if (
            is_title
            or overhangs
            or is_sentence(head.texts(top - 1))
            or _is_setting(head, top - 1)
            or not (more or counts)
        ):
            break
        top -= 1
    return top


def _is_setting(head: Survey, index: int) -> bool:
    """As in "Operator:, Ann" or "Rate, 100", or the time at which the file was written."""
    texts = list(filter(None, head.texts(index)))
    is_pair = bool(len(texts) == 2 and head.filled[index, :2].all() and head.is_value[index, 1])
    return is_pair or any(text.endswith(":") for text in texts) or any(map(STAMP.search, texts))


def _completes(head: Survey, header: int, below: int) -> bool:
    """Whether the row below names the columns that the header only groups."""
    if is_label(head.texts(below)[key_column(head)]) and descriptions_end(head, below + 1) > below + 1:
        return False
    wordy = head.is_word[below].any() and not (head.is_value[below] & head.value_columns).any()
    more = _tells_apart(head, header, below + 1) > _tells_apart(head, header, header + 1)
    return bool(wordy and more and np.count_nonzero(head.is_word[below] & head.value_columns) > 1) and not _is_units(
        head, below, by_name=True
    )


def _joined(head: Survey, top: int, end: int) -> list[str]:
    """A group's name stands above its first column, as merged cells leave it."""
    rows = [head.texts(index) for index in range(top, end)]
    for depth, texts in enumerate(rows[:-1]):
        for column in range(1, len(texts)):
            has_more = all(any(row[at] for row in rows[depth + 1 :]) for at in (column - 1, column))
            if not texts[column] and has_more and all(row[column] == row[column - 1] for row in rows[:depth]):
                texts[column] = texts[column - 1]
    return [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*rows, strict=True)]


def is_sentence(texts: list[str]) -> bool:
    """Prose that was split at its spaces."""
    return len(SMALL_WORDS.intersection(text.lower() for text in texts)) > 1


def _first_data(head: Survey) -> int | None:
    """The first full row with values where values belong, passing over settings such as "Rate, 100" above a header."""
    values, words = (np.sum(cells & head.value_columns, axis=1) for cells in (head.is_value, head.is_word))
    # Notes and sums beside a table fill few of its rows, and do not make a header of a row of values.
    beside = np.sum(head.is_word & head.value_columns & (2 * head.filled.sum(axis=0) < len(head.rows)), axis=1)
    words = np.where(values > 1, words - beside, words)
    wide = 2 * head.filled.sum(axis=1) > head.usual_count
    is_data = (values > 0) & (words == 0) & wide
    if not is_data.any():
        return int(np.argmax(values > 0)) if values.any() else None
    first = int(np.argmax(is_data))
    headerlike = (values == 0) & (words > 0) & (head.filled.sum(axis=1) >= head.usual_count)
    if not headerlike[:first].any():
        for index in np.flatnonzero(headerlike[:-1] & is_data[1:])[:1]:
            narrower = head.filled[:index].sum(axis=1).max() < head.filled[index].sum()
            stamped = index == 1 and any(map(STAMP.search, head.texts(0)))
            if (head.follows_blank(int(index)) or narrower or stamped) and is_data[index:].sum() > 1:
                return int(index) + 1
    return first


def _best_header(head: Survey, first_data: int | None) -> int | None:
    """Of the rows above the data, the one that names most columns; the upper one of two that touch."""
    counts = head.filled.sum(axis=1)
    if first_data is None:
        return int(np.argmax(counts >= head.usual_count))
    used = head.filled[first_data:].any(axis=0)
    best, best_score = None, (0.0, False)
    for index in range(first_data):
        named = np.count_nonzero(head.filled[index] & used)
        texts = head.texts(index)
        touches = index + 1 == first_data and not head.follows_blank(first_data)
        # A lone cell in the first column is a title, unless the table has only that column.
        lone = counts[index] == 1 and head.usual_count > 1 and head.filled[index, np.argmax(used)]
        if lone or _is_rule(head, index) or is_sentence(texts) or (2 * named < head.usual_count and not touches):
            continue
        # A row whose numbers are all missing is data, once a row above has named their columns.
        if best is not None and _names_values(head, best) and not _names_values(head, index):
            continue
        values = np.count_nonzero(head.is_value[index] & head.value_columns)
        if values and not head.is_word[index].any():
            continue
        score = (named - values / (len(texts) + 1), len(set(filter(None, texts))) == counts[index])
        if best is not None and score >= best_score and _is_units(head, index, by_name=True) and index == best + 1:
            continue
        if best is not None and _is_under_names(head, best, index):
            continue
        stacked = best is not None and (counts[best:index] == counts[index]).all()
        stacked = stacked and head.rows[index] - head.rows[best or 0] == index - (best or 0) < MOST_ROWS
        distant = best is not None and index > best + 1 and not (stacked and _is_units(head, first_data - 1, True))
        apart = best is not None and (distant or head.follows_blank(index) or _is_prose(head, best))
        if best is None or score > best_score or (score == best_score and apart):
            best, best_score = index, score
    return best


def _is_under_names(head: Survey, names: int, index: int) -> bool:
    """Whether the row only adds to names above it, as a survey's questions and their IDs do."""
    touching = head.rows[index] - head.rows[names] == index - names
    if head.usual_count < 3 or not touching or _is_setting(head, names) or head.is_value[names].any():
        return False
    key = key_column(head)
    if np.delete(head.filled[index] & ~head.filled[names], key).any():
        return False
    own, upper = (_tells_apart_alone(head, at) for at in (index, names))
    labelled = any(is_label(head.texts(at)[key]) for at in range(names + 1, index + 1))
    return upper >= own - labelled and not _is_prose(head, names)


def _tells_apart_alone(head: Survey, index: int) -> int:
    return len(set(head.texts(index)) - {""})


def _names_values(head: Survey, index: int) -> bool:
    """Whether the row has more than blanks and missing marks above the columns of values."""
    return bool(((head.is_word[index] | head.is_value[index]) & head.value_columns).any())


def _is_prose(head: Survey, index: int) -> bool:
    """A title that happens to hold the separator, judged by being much wordier than the row below."""
    words, below = (len(" ".join(head.texts(row)).split()) for row in (index, index + 1))
    return words > below + 1 or any(text.endswith(":") or ": " in text for text in head.texts(index))


def _is_rule(head: Survey, index: int) -> bool:
    texts = list(filter(None, head.texts(index)))
    return all(RULE.fullmatch(text) for text in texts) and len("".join(texts)) >= 3 * len(texts)


def _is_units(head: Survey, index: int, by_name: bool = False) -> bool:
    """Words where values belong: known units or, unless `by_name`, any words in several such columns."""
    texts, values = head.texts(index), head.is_value[index] & head.value_columns
    words = [texts[column] for column in np.flatnonzero(head.is_word[index] & head.value_columns)]
    if set(texts) - {""} == {"-"}:  # columns that have no unit
        return True
    # 1 is the unit of a pure number, but only among other units.
    if (values & (head.numbers[index] != 1)).any() or np.count_nonzero(values) >= len(words):
        return False
    # A name beside one remark, as in "Ann, absent, absent", is a row of data.
    labels = (texts[column] for column in np.flatnonzero(head.is_word[index] & ~head.value_columns))
    if len(set(words)) == 1 and not UNIT.fullmatch(words[0]) and not all(map(UNITS_LABEL.match, labels)):
        return False
    known = sum(UNIT.fullmatch(word) is not None for word in words)
    if known and 2 * known >= len(words):
        return True
    return not by_name and len(words) > 1 and not head.is_value[index].any()


def _is_numbered_header(head: Survey, index: int, header: int | None) -> bool:
    """Headings that are dates, years, or steps such as 1, 2, 3, above values that are not.

    Below a row of names, only a row that numbers the columns which those leave unnamed.
    """
    numbers = head.numbers[index, head.is_value[index]]
    below = head.numbers[index + 1 : index + 4, head.is_value[index]]
    corner = (~head.is_value[index] & head.is_value[index + 1 : index + 4].all(axis=0)).any()
    if header is not None and not (
        header + 1 == index and np.count_nonzero(head.is_value[index] & ~head.filled[header]) > 0
    ):
        return False
    if below.size and len(numbers) > 1 and np.isfinite(numbers).all() and not any(map(_counts_on, below)):
        steps = np.diff(numbers)
        even = len(numbers) > 3 and np.ptp(steps) == 0 and steps[0] != 0 and np.ptp(np.diff(below), axis=1).all()
        unlike = np.any(below != np.round(below)) or np.nanmin(below, initial=np.inf) > 2 * numbers.max()
        labelled = corner or header is not None or not head.is_value[index, 0]
        in_order = len(numbers) > 2 and ((steps > 0).all() or (steps < 0).all())
        if labelled and (
            (_counts_on(numbers) and unlike and (len(numbers) > 2 or corner))
            or even
            or (corner and in_order and header is None)
        ):
            return True
    if header is not None:
        return False
    if not below.size or not np.isfinite(numbers).all():
        return bool(below.size and np.isnan(numbers).all() and np.isfinite(below).any(axis=0).all())
    if len(numbers) > 2 and np.array_equal(numbers, np.arange(len(numbers))):
        return bool(np.any(below != np.round(below)))
    years = np.all((numbers >= 1800) & (numbers <= 2100) & (numbers == np.round(numbers)))
    ordered = np.all(np.diff(numbers) > 0) or np.all(np.diff(numbers) < 0)
    # Below a run of years one apart, values near 2000 are no sign of data unless they run so too.
    run = len(numbers) > 2 and np.all(np.diff(numbers) == 1) and not np.all(np.diff(below) == 1, axis=1).any()
    return bool(years and ordered and (run or not np.any((below >= 1700) & (below <= 2200))))


def _counts_on(numbers: Floats) -> bool:
    """1, 2, 3, and perhaps 1, 2, 3 again."""
    return bool(numbers[0] == 1 and np.all((np.diff(numbers) == 1) | (numbers[1:] == 1)) and numbers.max() > 1)
