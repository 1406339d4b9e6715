"""Reads a note's date, however it is spelt, and never guesses."""

import datetime
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from typing import Any, NamedTuple, get_args

from msgspec.structs import replace

from semclf.columns import MISSING
from semclf.errors import RecordError, SemclfError
from semclf.notes import DateOrder, Note, Rejected

LOOK_AHEAD = 20_000
"""How many records may wait for a date that tells whether days or months come first."""

_ABSENT = MISSING | {"nat", "none", "unknown"}
_TIME = re.compile(r"[ T]\d\d?:\d\d[\d:.]*( ?[AP]M)?$", re.IGNORECASE)
_CLOCK = re.compile(
    r"(?:^|[ T])(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d+)?))?|(?= ?[AP]\.?M\b))"
    r" ?(?:(?P<half>[AP])\.?M\b)?",
    re.IGNORECASE,
)
_COMPACT_CLOCK = re.compile(r"\d{8}[T ]?(?P<hour>\d\d)(?P<minute>\d\d)?(?P<second>\d\d(?:\.\d+)?)?(?P<half>)")
_SAS = re.compile(r"^(\d\d?[A-Z]{3}\d+):", re.IGNORECASE)  # 01JUN2023:08:00:00
_ORACLE = re.compile(r" (\d\d)\.(\d\d)\.(\d\d)(?=\.\d| [AP]M)")  # 01-JUN-23 08.30.00.000000 PM
_IN_TEXT = re.compile(r"\d[/.-]\d\d?[/.-]\d")
_LEAP_YEARS = datetime.datetime(2000, 1, 1), datetime.datetime(2004, 3, 3)


class Either(NamedTuple):
    """A date like 1/2/2024, read in each order that makes sense. `settled` chooses."""

    mdy: datetime.date | None
    dmy: datetime.date | None

    @property
    def order(self) -> DateOrder | None:
        """The only one in which it makes sense, if it has one reading."""
        return None if all(self) else "mdy" if self.mdy else "dmy"


def read_date(value: object) -> Any:
    """A date, None or an `Either`."""
    if type(value) is str and len(value) == 10:
        return _spelt(value)
    if isinstance(value, datetime.date):
        return value.date() if isinstance(value, datetime.datetime) else value
    return None if value is None else _spelt(_TIME.sub("", _tidied(value)))


def read_time(value: object) -> datetime.time | None:
    """The time of day in a date's cell, as written. Midnight is how tables write a date that has none."""
    if type(value) is str and len(value) <= 10 and ":" not in value:
        return None
    if isinstance(value, datetime.datetime):
        value = value.time()
    if isinstance(value, datetime.time):
        return value.replace(tzinfo=None) if value.replace(tzinfo=None) != datetime.time() else None
    if not (found := _CLOCK.search(text := _tidied(value)) or _COMPACT_CLOCK.match(text)):
        return None
    hour, half = int(found["hour"]), (found["half"] or "").upper()
    hour = hour % 12 + 12 * (half == "P") if half and hour <= 12 else hour
    try:
        clock = f"{hour:02}:{found['minute'] or '00'}:{found['second'] or '00'}"
        return read_time(datetime.time.fromisoformat(clock))
    except ValueError:
        return None


def read_stamp(stamp: str) -> tuple[datetime.date | None, datetime.time | None]:
    """The date and time in a stamp of HL7 v2, C-CDA or FHIR. One that stops at a month gives neither."""
    if re.fullmatch(r"(\d{4}(-?\d\d)?)?", stamp):
        return None, None
    day = re.match(r"\d{4}-?\d\d-?\d\d", stamp)
    return read_date(day[0] if day else stamp), read_time(stamp)


def _tidied(value: object) -> str:
    text = _SAS.sub(r"\1 ", str(value).strip()).removesuffix(".0")[:100]
    return _ORACLE.sub(r" \1:\2:\3", text)


@lru_cache(1 << 15)
def _spelt(text: str) -> datetime.date | Either | None:
    with suppress(ValueError):
        return datetime.datetime.fromisoformat(text).date()
    if text.strip().lower() in _ABSENT:
        return None
    try:
        mdy, dmy = _parse(text, False), _parse(text, not text[:4].isdigit())
    except (ValueError, ArithmeticError):
        raise RecordError("its date is not a whole date. Correct it, or give --date-column ''") from None
    if mdy != dmy:
        return Either(mdy, dmy)
    first = re.match(r" *(\d\d?)([/.-])\d\d?\2", text)
    if not first:
        return mdy
    if mdy.day == mdy.month:
        return Either(mdy, mdy)
    return Either(mdy, None) if int(first[1]) == mdy.month else Either(None, dmy)


def _parse(text: str, day_first: bool) -> datetime.date:
    from dateutil import parser

    spelling = parser.parserinfo(day_first)
    spelling.convertyear = _year  # type: ignore[method-assign]
    # The library fills a missing part from the default, so two defaults show whether one was missing.
    (date,) = {parser.parse(text, spelling, default=default, ignoretz=True).date() for default in _LEAP_YEARS}
    return date


def _year(year: int, century_specified: bool = False) -> int:
    """POSIX's reading of two digits. The library's own depends on today's date."""
    return year if year > 99 else year + (1900 if year >= 69 else 2000)


def moment(note: Note) -> tuple[datetime.date, datetime.time]:
    """Puts notes in order, oldest first. One without a time is the first of its day."""
    return note.date or datetime.date.min, note.time or datetime.time.min


def written_at(note: Note) -> datetime.date | datetime.datetime | None:
    """The note's date, with its time if it has one."""
    return datetime.datetime.combine(note.date, note.time) if note.date and note.time else note.date


def settled(
    records: Iterable[tuple[int, Any]], given: DateOrder | None
) -> Iterator[tuple[int, Note | Rejected]]:
    """A file's dates share one order: the `given` one, or that of the first date with only one reading."""
    if given not in (None, *get_args(DateOrder)):
        raise SemclfError("The order of dates is mdy or dmy.")
    order, waiting = given, list[tuple[int, Any]]()
    for row, record in records:
        date = getattr(record, "date", None)
        order = order or (date.order if type(date) is Either else None)
        if not (waiting or order or type(date) is Either):
            yield row, record
            continue
        waiting.append((row, record))
        if order or len(waiting) > LOOK_AHEAD:
            yield from ((row, _in_order(row, record, order, given)) for row, record in waiting)
            waiting.clear()
    yield from ((row, _in_order(row, record, order, given)) for row, record in waiting)


def _in_order(row: int, note: Any, order: DateOrder | None, given: DateOrder | None) -> Note | Rejected:
    if not isinstance(note, Note):
        return note
    date: Any = note.date
    if type(date) is Either:
        if order is None and date.mdy != date.dmy:
            remedy = "Give --date-order mdy or dmy."
            raise SemclfError(f"row {row}: its date could be month first or day first. {remedy}")
        if not (date := getattr(date, order or "mdy")):
            cause = f"its date is not in the order of the others, which is {order}"
            return Rejected(note.id, cause, note.metadata)
    # Where the order changes how the text is read, the note carries it, and saved findings are made again.
    if order and order != (note.date_order or "mdy") and _IN_TEXT.search(note.text):
        lexicon = note.lexicon if note.lexicon == "medlee" else None
        return replace(note, date=date, date_order=order, lexicon=lexicon)
    return replace(note, date=date, date_order=given or note.date_order)
