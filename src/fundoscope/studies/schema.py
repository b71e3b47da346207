"""What a study's TOML file may say."""

from collections.abc import Collection
from typing import Annotated, Any, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from fundoscope.clinical.terms import Eye, Population, Triage
from fundoscope.cohorts.values import parse_yes_no, plain
from fundoscope.tomlfile import Settings

GRADABLE = "gradable"
INFANT = "infant"
PICTURED_SIDE = "pictured_side"
ABOUT_THE_PHOTOGRAPH = (GRADABLE, INFANT, PICTURED_SIDE)
"""These findings decide whether and how a photograph is graded. All others are about the eye."""

DISC, FOVEA, SWOLLEN = "disc", "fovea", "disc_swollen"

BUNDLED = "bundled"
MOST_CLASSES = 100

Method = Literal["probe", "finetune"]
Share = Annotated[float, Field(gt=0, le=1)]
Name = Annotated[str, StringConstraints(pattern=r"^\w+$")]


class Finding(Settings):
    kind: Literal["binary", "nominal", "ordinal"] = "binary"
    title: str = ""
    classes: tuple[str, ...] = ("0", "1")
    words: dict[str, tuple[str, ...]] = {}
    """Other spellings of a class. Reports use the first."""
    columns: tuple[str, ...] = ()
    """Other names of the finding's column."""
    advice: str = ""
    """Said when a table holds a class that is not among these."""
    derive: dict[str, dict[str, tuple[str, ...]]] = {}
    """For each class, the classes of other findings that imply it. The first match wins."""
    normal: tuple[str, ...] = ()
    """The leading classes that need no doctor. The first class, unless the kind is nominal."""
    ungradable: str | None = None
    """The class that means "cannot tell", if there is one."""
    triage: Literal["urgent", "refer", "routine"] = "refer"
    routine_needs: Name | None = None
    """Without an answer for that finding, nothing says that this one is mild: it is referred."""
    sensitivity: dict[str, Share] = {}
    """For a class, the share of eyes of that class or worse that must be caught, on every site."""
    specificity: dict[str, Share] = {}
    """The reverse, which wins where both cannot be had: for findings that are urgent."""
    catch_all: bool = False
    """Eyes that the findings above it refer count towards its sensitivity."""
    strong: Share | None = 0.9
    """From this probability on, it counts even in an ungradable photograph."""
    weight: float = Field(default=1, gt=0)
    auxiliary: bool = False
    """Only there to teach the encoder; left out of the model."""

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        values = dict(values)
        classes = values.get("classes", ("0", "1"))
        if not all(isinstance(v, list | tuple) for v in (classes, values.get("normal", ()))):
            return values
        if values.get("kind") != "nominal":
            values.setdefault("normal", classes[:1])
        harmless = len(values.get("normal", ())) + bool(values.get("ungradable"))
        for target in ("sensitivity", "specificity"):
            if isinstance(values.get(target), int | float) and harmless < len(classes):
                values[target] = {classes[harmless]: values[target]}
        if values.get("strong") is False:
            values["strong"] = None
        return values

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not 2 <= len(set(map(plain, self.classes))) == len(self.classes) <= MOST_CLASSES:
            raise ValueError(f"give 2 to {MOST_CLASSES} different classes, not {self.classes}")
        if self.kind == "binary" and self.classes != ("0", "1"):
            raise ValueError('with classes of its own, its kind is "nominal" or "ordinal"')
        leading = (*([self.ungradable] if self.ungradable else []), *self.normal)
        if leading != self.classes[: len(leading)] or len(leading) == len(self.classes):
            raise ValueError(f"list the classes {leading} first, and at least one other after")
        for name in (*self.words, *self.derive):
            if name not in self.classes:
                raise ValueError(f"{name!r} is not among the classes {self.classes}")
        for name in (*self.sensitivity, *self.specificity):
            if name not in (steps := [self.classes[step] for step in self.steps]):
                raise ValueError(f"{name!r} has no threshold; the classes with one are {steps}")
        return self

    @property
    def first_positive(self) -> int:
        return len(self.normal) + bool(self.ungradable)

    @property
    def steps(self) -> tuple[int, ...]:
        """Each has a threshold, on the probability of that class or a later one."""
        if self.kind == "nominal":
            last, first = len(self.classes) - 1, self.first_positive
            gravest = (last,) if last > first and self.classes[last] in self.sensitivity else ()
            return (first, *gravest) if first else ()
        return tuple(range(1, len(self.classes)))

    def triage_of(self, number: int, *, graded: Collection[str]) -> Triage | None:
        """None for a normal class. `graded` names the findings that have an answer."""
        if number < self.first_positive:
            return None
        if self.triage == "routine" and self.routine_needs and self.routine_needs not in graded:
            return Triage.REFER
        return Triage(self.triage)

    def class_of(self, text: str) -> int | None:
        """The number of the class that `text` spells, if any."""
        spelling = plain(text)
        for number, name in enumerate(self.classes):
            if spelling in map(plain, (name, *self.words.get(name, ()))):
                return number
        if self.kind == "binary" and (yes := parse_yes_no(text)) is not None:
            return int(yes)
        return None

    def in_words(self, number: int) -> str:
        name = self.classes[number]
        return (self.words.get(name) or (name,))[0]


class Structure(Settings):
    """A finding that has a place: a mask or a point."""

    title: str = ""
    columns: tuple[str, ...] = ()
    """Other names of a mask's column, or of what comes before a point's `_x` and `_y`."""
    weight: float = Field(default=1, gt=0)


class MaskFinding(Structure):
    fine: bool = False
    """Too thin or small for the view's size, so it is found tile by tile at its `detail`."""
    centrelines: bool = False
    """It is made of lines, so it is scored by clDice too."""


def mask_head(name: str) -> str:
    return f"{name}_mask"


def point_head(name: str) -> str:
    return f"{name}_point"


class View(Settings):
    region: Literal["field", "disc"] = "field"
    size: int = Field(default=448, ge=32, le=2048)
    detail: int = Field(default=960, ge=32, le=4096)
    """The field's width in pixels, for fine masks."""
    contrast: Literal["none", "local", "clahe"] = "local"


class Schedule(Settings):
    epochs: int = Field(default=10, ge=1)
    head_epochs: float = Field(default=0.5, ge=0)
    """The encoder stays frozen for this long at the start."""
    frozen_stages: int = Field(default=0, ge=0)
    start_scale: Share = 1
    """Views grow from this share of their size to all of it: early epochs cost less."""
    batch: int = Field(default=16, ge=2)
    learning_rate: float = Field(default=5e-4, gt=0)
    weight_decay: float = Field(default=0.02, ge=0)
    dropout: float = Field(default=0.2, ge=0, lt=1)
    patience: int = Field(default=4, ge=0)
    """0 turns early stopping off: all epochs run, and the last is kept."""
    balance: float = Field(default=0.5, ge=0, le=1)
    """0 draws photographs as they come; 1 draws every class equally often."""
    spoil: float = Field(default=0, ge=0, lt=1)
    """The share of photographs that are spoiled to teach `gradable`."""
    tiles: int = Field(default=12, ge=1, le=1000)
    """Drawn in each epoch for each photograph that has a fine mask."""
    clutter: float = Field(default=0, ge=0, le=1)
    """The share of a U-Net's pictures that get made-up disease. Not for masks of disease."""
    swell: float = Field(default=0, ge=0, lt=1)
    """The share of discs that are not `disc_swollen` and are shown as if they were."""
    validation: float = Field(default=0.2, gt=0, lt=1)


class Study(Settings):
    name: Name
    title: str = ""
    population: Population | None = None
    """Whom its models grade. If not given, it is told from the training photographs."""
    method: Method = "probe"
    backbone: str = BUNDLED
    pretrained: bool = True
    terms: str = ""
    yes_no: Name | None = None
    """The finding that a --label column of bare yes and no holds."""
    view: View = View()
    schedule: Schedule = Schedule()
    findings: dict[Name, Finding] = {}
    sources: dict[Name, Finding] = {}
    """Findings with no head, whose columns are read because others are derived from them."""
    masks: dict[Name, MaskFinding] = {}
    points: dict[Name, Structure] = {}
    """A point and a mask of the same name are one structure, and the point is its centre."""

    @property
    def structures(self) -> dict[str, Structure]:
        """By the name of the head, masks first. A study that has any trains a U-Net."""
        masks: dict[str, Structure] = {mask_head(name): m for name, m in self.masks.items()}
        return masks | {point_head(name): point for name, point in self.points.items()}

    @property
    def labelled(self) -> dict[str, Finding]:
        """All that a table's labels are read for."""
        return self.sources | self.findings

    def keeping(self, names: Collection[str]) -> Self:
        """With heads for these findings only. Oedema with no head still makes an eye referable."""
        everything, needed = self.labelled, list(names)
        for name in needed:  # It grows as sources are found.
            for rule in everything[name].derive.values():
                needed += [source for source in rule if source not in needed]
        findings = {name: everything[name] for name in names}
        sources = {name: everything[name] for name in needed if name not in names}
        return self.model_copy(update={"findings": findings, "sources": sources})

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.structures:
            self._check_unet()
        if self.schedule.swell and self.view.region != "disc":
            raise ValueError("swell is for a view of the disc")
        for name, finding in self.labelled.items():
            if name == PICTURED_SIDE and (finding.classes != tuple(Eye) or not self.structures):
                raise ValueError(f"{name} has the classes right and left, and goes with a U-Net")
            if name in (GRADABLE, INFANT) and finding.kind != "binary":
                raise ValueError(f"the finding {name!r} must be binary")
            for source, classes in (
                pair for rule in finding.derive.values() for pair in rule.items()
            ):
                if source not in self.labelled:
                    raise ValueError(f"{name} is derived from {source!r}, which is not a finding")
                if not set(classes) <= set(accepted := self.labelled[source].classes):
                    raise ValueError(f"{name}: {classes} are not all among {source}'s {accepted}")
        return self

    def _check_unet(self) -> None:
        view, schedule = self.view, self.schedule
        if others := [name for name in self.findings if name != PICTURED_SIDE]:
            raise ValueError(f"train {', '.join(others)} in a study with no masks or points")
        if view.size % 32 or view.size < 64 or view.region != "field":
            raise ValueError("a U-Net views the field, at a multiple of 32 px from 64 up")
        if view.detail < view.size and any(mask.fine for mask in self.masks.values()):
            raise ValueError(f"the view's detail, {view.detail} px, is less than its size")
        if schedule.frozen_stages or schedule.spoil or schedule.start_scale < 1:
            raise ValueError("frozen_stages, spoil and start_scale are not for masks or points")
