"""The classes that graders chose from, so that "2", "2.0" and "Moderate" are one vote."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from fundoscope.cohorts.values import parse_yes_no, plain

UNGRADABLE = "ungradable"
UNGRADABLE_WORDS = frozenset(
    {UNGRADABLE, "ungradeable", "not gradable", "non gradable", "cannot grade", "unassessable"}
)
LARGEST_GRADE = 100


@dataclass(frozen=True, kw_only=True)
class Scale:
    classes: tuple[str, ...]
    ordinal: bool
    class_of: Callable[[str], int | None]
    columns: tuple[str, ...] = ()
    """If it is a study's finding, its name and then the other names of its column."""

    @property
    def ungradable(self) -> int:
        """The vote of a grader who could not tell, which lies on no scale."""
        return len(self.classes)

    def vote(self, text: str) -> int | None:
        number = self.class_of(text)
        return self.ungradable if number is None and plain(text) in UNGRADABLE_WORDS else number

    def name(self, vote: int) -> str:
        return (*self.classes, UNGRADABLE)[vote]


def scale_for(label: str, texts: Collection[str], known: Sequence[Scale]) -> Scale:
    """The scale that a column's name says, or else the one that its values show."""
    if named := [scale for scale in known if label in scale.columns]:
        return named[0]
    spelled = {plain(text): text for text in sorted(texts, reverse=True)}
    grades = {word for word in spelled if word not in UNGRADABLE_WORDS}
    numbers = {word for word in grades if word.isdecimal() and int(word) <= LARGEST_GRADE}
    if grades == numbers:
        return _numbered(max([1, *map(int, numbers)]) + 1)
    if all(parse_yes_no(word) is not None for word in grades):
        return Scale(classes=("0", "1"), ordinal=False, class_of=_yes_or_no)

    def understood(scale: Scale) -> set[str]:
        return {word for word in grades if scale.class_of(word) is not None}

    for scale in sorted(known, key=lambda scale: len(understood(scale)), reverse=True):
        # Its numbers beside its words show the scale, even if a third spelling is a slip.
        mixed = numbers and numbers < understood(scale)
        if mixed or understood(scale) == grades:
            return scale
    places = {word: place for place, word in enumerate(sorted(grades))}
    return Scale(
        classes=tuple(spelled[word] for word in places),
        ordinal=False,
        class_of=lambda text: places.get(plain(text)),
    )


def _numbered(classes: int) -> Scale:
    return Scale(
        classes=tuple(map(str, range(classes))),
        ordinal=True,
        class_of=lambda text: int(plain(text)) if plain(text).isdecimal() else None,
    )


def _yes_or_no(text: str) -> int | None:
    yes = parse_yes_no(text)
    return None if yes is None else int(yes)
