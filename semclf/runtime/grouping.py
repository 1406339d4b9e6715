"""Gathers each patient's notes from an input in any order, and hides those outside a window of dates."""

import datetime
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import msgspec

from semclf.columns import cell_of, patient_columns
from semclf.errors import RecordError, SemclfError
from semclf.formats.dates import Either, moment, read_date, read_time
from semclf.formats.identity import PatientKey, patient_ids
from semclf.formats.rejections import Place, Placed, rejection, without_file
from semclf.formats.spill import spilling
from semclf.notes import DateOrder, Note, Rejected

NO_RESULT = "The patient gets no result."
_FAULTS_SHOWN = 10


class Timeline(msgspec.Struct, frozen=True):
    """One patient's notes, oldest first."""

    patient: str
    notes: list[Note]
    """Those that a decision may see. There is at least one."""
    hidden: list[Note] = []
    """Those after the index date, or before the lookback."""

    @property
    def id(self) -> str:
        return self.patient


def by_patient(
    records: Iterable[Placed], column: str | None = None, key: PatientKey | None = None
) -> Iterator[tuple[str | None, list[Placed]]]:
    """Each patient with their records, all in the input's order. A record without a patient stands alone.

    The `key` chooses among the patient columns. By default the records themselves decide it.
    """
    counted = PatientKey()
    with spilling() as spill:
        for row, placed in enumerate(records):
            counted.count(ids := patient_ids(placed[1].metadata, column))
            spill.add(msgspec.json.encode(ids) if ids else row, _packed(*placed))
        counted.choose()
        whose = key or counted
        for packed in spill.groups(lambda ids: ids if type(ids) is int else whose(msgspec.json.decode(ids))):
            group = [(place, _unpacked(record)) for place, record in packed]
            yield whose(patient_ids(group[0][1].metadata, column)), group


def _packed(place: Place, record: Note | Rejected) -> tuple[Place, Any]:
    """A note that is not yet extracted, as plain values: pickle spends most of its time on naming classes."""
    if type(record) is not Note or record.lexicon or record.sentences or record.mentions:
        return place, record
    day = record.date and record.date.toordinal()
    return place, (record.id, record.text, day, record.metadata, record.time, record.date_order)


def _unpacked(record: Any) -> Note | Rejected:
    if type(record) is not tuple:
        return record
    id, text, day, metadata, time, order = record
    return Note(id, text, day and datetime.date.fromordinal(day), metadata, time=time, date_order=order)


@dataclass(frozen=True)
class Grouping:
    """Which notes make up a patient's record.

    Parameters
    ----------
    patient_column : str, optional
        The column of patient ids. By default, one with a usual name, such as `patient_id` or `mrn`.
    index_date : str, optional
        The column of the date at which each patient is judged. Later notes are hidden.
    lookback : int, optional
        Notes more than this many days before the index date, or else before the latest note, are hidden.
    """

    patient_column: str | None = None
    index_date: str | None = None
    lookback: int | None = None
    needs_dates: bool = True

    def __post_init__(self) -> None:
        if self.lookback is not None and self.lookback < 0:
            raise SemclfError("The lookback is a number of days, 0 or more.")

    @property
    def columns(self) -> tuple[str, ...]:
        """Those that a reader must find."""
        return tuple(filter(None, [self.patient_column, self.index_date]))

    @property
    def has_window(self) -> bool:
        return bool(self.index_date) or self.lookback is not None

    def refuse_window(self) -> None:
        """For a level other than the patient's, at which there are no notes to choose among."""
        if self.has_window:
            raise SemclfError("An index date or a lookback needs the patient level. Give --level patient.")

    def timelines(self, records: Iterable[Note | Rejected]) -> Iterator[Timeline | Rejected]:
        """One result for each patient, and a rejection for each record that has none.

        A patient is rejected, under their own id, if any of their notes is bad or has no date.
        """
        return (each for _, each in self.placed(without_file(records)))

    def placed(
        self, records: Iterable[Placed], key: PatientKey | None = None
    ) -> Iterator[tuple[Place, Timeline | Rejected]]:
        """The same, each with the place of its last visible note."""
        orders: set[DateOrder] = set()
        for patient, group in by_patient(self._surveyed(records, orders), self.patient_column, key):
            faults = [fault for placed in group if (fault := self._fault(patient, *placed))]
            if patient is None:
                yield group[0][0], Rejected("", faults[0])
            elif faults:  # the message leaves the patient out, since their column may hold names
                more = [f"{len(faults) - _FAULTS_SHOWN:,} more are bad."] * (len(faults) > _FAULTS_SHOWN)
                yield group[0][0], Rejected(patient, " ".join([*faults[:_FAULTS_SHOWN], *more, NO_RESULT]))
            else:
                yield self._timeline(patient, group, orders)

    def _surveyed(self, records: Iterable[Placed], orders: set[DateOrder]) -> Iterator[Placed]:
        """Checks that some column names the patients, and learns the `orders` that index dates are in."""
        named, has_notes = bool(self.patient_column), False
        for placed in records:
            record = placed[1]
            named = named or bool(patient_columns(record.metadata))
            has_notes = has_notes or type(record) is Note
            if self.index_date and type(date := _date(cell_of(record.metadata, self.index_date))) is Either:
                orders.update(filter(None, [date.order]))
            yield placed
        if has_notes and not named:
            raise SemclfError("No column names the patients. Name one with --patient-column.")

    def _fault(self, patient: str | None, place: Place, record: Note | Rejected) -> str | None:
        if isinstance(record, Rejected):
            return record.error
        if patient is None:
            return rejection(place, record.id, "its patient is empty, or a placeholder such as 0").error
        if self.needs_dates and record.date is None:
            return rejection(place, record.id, "it has no date. Fill it in, or give --date-column").error
        return None

    def _timeline(self, patient: str, group: list[Any], orders: set[DateOrder]) -> tuple[Place, Any]:
        group.sort(key=lambda placed: moment(placed[1]))
        notes = [note for _, note in group]
        if not self.has_window:
            return group[-1][0], Timeline(patient, notes)
        try:
            day, time = self._index(notes, orders) if self.index_date else (notes[-1].date, None)
            shown = [at for at, note in enumerate(notes) if self._is_visible(note, day, time)]
            if not shown:
                raise RecordError("none of its patient's notes is within the dates that were asked for")
        except RecordError as error:
            place, note = group[0]
            return place, Rejected(patient, f"{rejection(place, note.id, str(error)).error} {NO_RESULT}")
        hidden = [note for note in notes if not self._is_visible(note, day, time)]
        return group[shown[-1]][0], Timeline(patient, [notes[at] for at in shown], hidden)

    def _is_visible(self, note: Any, day: datetime.date, time: datetime.time | None) -> bool:
        """Beside an index with a time of day, that day's note without one could be the later."""
        if note.date == day:
            return time is None or (note.time is not None and note.time <= time)
        return note.date < day and (self.lookback is None or (day - note.date).days <= self.lookback)

    def _index(self, notes: list[Note], orders: set[DateOrder]) -> tuple[datetime.date, datetime.time | None]:
        """It may stand on all of a patient's rows, or on one."""
        found = set()
        for note in notes:
            date = _date(cell := cell_of(note.metadata, self.index_date or ""))
            if type(date) is Either:
                order = note.date_order or (next(iter(orders)) if len(orders) == 1 else date.order)
                if order is None and date.mdy != date.dmy:
                    raise SemclfError("An index date could be month first or day first. Give --date-order.")
                date = getattr(date, order or "mdy") or False
            if date is False:
                raise RecordError(f"its patient's '{self.index_date}' is not a whole date")
            if date:
                found.add((date, read_time(cell)))
        if len(found) != 1:
            dates = "several dates" if found else "no date"
            raise RecordError(f"its patient has {dates} in '{self.index_date}'")
        return found.pop()


def _date(cell: object) -> Any:
    """As `read_date` gives it, or False where it is not a date."""
    try:
        return read_date(cell)
    except RecordError:
        return False
