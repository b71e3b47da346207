"""Which column of a table holds the photograph, the patient, the eye and so on."""

from collections.abc import Callable
from dataclasses import dataclass

from fundoscope.cohorts.sheet import Sheet
from fundoscope.cohorts.values import EYES, plain
from fundoscope.errors import InputError


@dataclass(frozen=True, slots=True)
class Role:
    """The names that a column goes by. `ImageName` and `image_name` are one name."""

    name: str
    usual: str
    """Other names, with spaces between them."""
    vague: str = ""
    """Names that may mean something else, and so count only where no usual one is there."""
    gist: Callable[[str], str] = plain
    """What two columns must share, in every row, to be taken for one."""

    @property
    def spellings(self) -> frozenset[str]:
        return _spellings(f"{self.name} {self.usual} {self.vague}")

    def candidates(self, sheet: Sheet) -> list[str]:
        for names in (f"{self.name} {self.usual}", self.vague):
            if found := [column for column in sheet.columns if column in _spellings(names)]:
                return found
        return []

    def find(self, sheet: Sheet) -> str | None:
        found = self.candidates(sheet)
        filled = [column for column in found if any(sheet.column(column))] or found[:1]
        for index, row in enumerate(sheet.rows if len(filled) > 1 else ()):
            if len({self.gist(row[column]) for column in filled}) > 1:
                cells = " and ".join(f"{column} is {row[column]!r}" for column in filled)
                raise InputError(
                    f"{sheet.origin(index)}: {cells}, so the {self.name} column is ambiguous. "
                    f"Name the right one {self.name!r} and rename or remove the rest."
                )
        # Of columns that agree, the longest says most: a path beside a bare name.
        return max(filled, key=lambda column: sum(map(len, sheet.column(column))), default=None)


def _spellings(names: str) -> frozenset[str]:
    return frozenset(form for name in names.split() for form in (name, name.replace("_", "")))


def _bare_name(path: str) -> str:
    return path.replace("\\", "/").rpartition("/")[2].partition(".")[0].casefold()


def _side(text: str) -> str:
    return EYES.get(plain(text)) or plain(text)


IMAGE = Role(
    "image",
    "image_name image_file image_path image_file_name image_filename file file_name file_path "
    "path photo photograph picture img img_name img_path id_code fundus_image",
    "image_id img_id photo_id images files photos photographs fundus",
    _bare_name,
)
PATIENT = Role(
    "patient",
    "patient_id patient_no patient_number patient_code subject subject_id participant "
    "participant_id",
    "pid pat_id mrn person_id",
    str,
)
EYE = Role("eye", "laterality eye_side image_laterality od_os", "side", _side)
DATE = Role(
    "date",
    "photo_date image_date acquisition_date capture_date date_taken",
    "exam_date examination_date visit_date study_date screening_date date_of_exam date_of_visit",
)
BIRTH_DATE = Role("birth_date", "date_of_birth dob d_o_b birthday patient_birth_date", "born")
POPULATION = Role("population", "")
SPLIT = Role("split", "data_split", "partition subset set")
SITE = Role("site", "site_id site_name", "hospital clinic centre center institution")

DETAILS = (PATIENT, EYE, DATE, BIRTH_DATE, POPULATION, SPLIT, SITE)


def image_column(sheet: Sheet) -> str:
    column = IMAGE.find(sheet)
    if column is None:
        raise InputError(
            f"{sheet.name} has no column of photographs. Name that column image, filename or "
            f"id_code. Its columns are: {', '.join(sheet.columns)}."
        )
    return column
