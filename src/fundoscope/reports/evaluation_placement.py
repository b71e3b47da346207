"""The part of an evaluation that is about masks, points and the eye's side."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from fundoscope.evaluation.cases import ALL
from fundoscope.evaluation.placement import keys_of
from fundoscope.evaluation.runs import Run
from fundoscope.evaluation.trial import Trial
from fundoscope.photos.field import resampled
from fundoscope.reports.evaluation_scores import Scores, in_words
from fundoscope.reports.evaluation_tables import Table, count_of, differences_table, filled_table
from fundoscope.reports.outlines import SIDE, cross, outline_path, svg
from fundoscope.reports.pictures import PictureFolder
from fundoscope.studies.schema import PICTURED_SIDE

OF_MASKS = ("dice", "cldice", "dice_pooled", "pixel_sensitivity", "pixel_ppv")
OF_POINTS = ("distance", "found", "not_in_view")
TRUTH, FOUND = "#3dff6e", "#ffffff"
WORST_SHOWN = 6


@dataclass(frozen=True, kw_only=True)
class Misplaced:
    finding: str
    model: str
    name: str
    score: str
    picture: str
    drawing: str


def _titles(run: Run) -> dict[str, str]:
    studies = [model.card.study for model in run.candidate.models.values()]
    known = {n: f.title for s in studies for n, f in (s.findings | s.points | s.masks).items()}
    return {name: known[name] or name for name, _ in keys_of(run.placements)}


def placement_tables(trial: Trial, scores: Scores) -> list[Table]:
    sites = [group for group in trial.cases.groups if group.startswith(("site=", "fold="))]

    def table(name: str, title: str, metrics: tuple[str, ...]) -> Table:
        rows = []
        for run in trial.runs:
            for finding, words in _titles(run).items():
                for group in (ALL, *sites) if len(sites) > 1 else (ALL,):
                    found = [scores.get(run.name, finding, m, group=group) for m in metrics]
                    size = count_of(max(filter(None, found), key=lambda e: e.n, default=None))
                    rows.append([words, run.name, group, size, *map(in_words, metrics, found)])
        keys = ["Finding", "By", "Group"]
        return filled_table(name, title, keys, ["n", *map(scores.title, metrics)], rows)

    titles = {name: words for run in trial.runs for name, words in _titles(run).items()}
    return [
        table("masks", "Masks", OF_MASKS),
        table("points", "Points", OF_POINTS),
        table(PICTURED_SIDE, "The eye's side", ("accuracy",)),
        *(differences_table(name, scores, about=words) for name, words in titles.items()),
    ]


def worst_placed(trial: Trial, pictures: PictureFolder) -> Iterator[Misplaced]:
    for run in trial.runs:
        titles = _titles(run)
        for finding, metric in keys_of(run.placements):
            if metric not in ("dice", "distance"):
                continue
            values = {r: own.value((finding, metric)) for r, own in enumerate(run.placements)}
            known = {row: value for row, value in values.items() if value is not None}
            worst = sorted(known, key=known.__getitem__, reverse=metric == "distance")
            for row in worst[:WORST_SHOWN]:
                if images := _images(trial, run, row, finding, metric, pictures):
                    value = known[row]
                    yield Misplaced(
                        finding=titles[finding],
                        model=run.name,
                        name=trial.cases.names[row],
                        score=f"Dice {value:.2f}" if metric == "dice" else f"off by {value:.1%}",
                        picture=images[0],
                        drawing=images[1],
                    )


def _images(
    trial: Trial, run: Run, row: int, finding: str, metric: str, pictures: PictureFolder
) -> tuple[str, str] | None:
    seen, marks = run.examine_again(row), trial.marks[row]
    if not seen.readings or not seen.crop:  # The file has gone since.
        return None
    if metric == "distance":
        places = (marks.points[finding], TRUTH), (run.placements[row].points[finding], FOUND)
        parts = [cross(seen.crop, place, colour) for place, colour in places if place]
    else:
        model = next(m for m in run.candidate.scored(row) if finding in m.card.study.masks)
        found = seen.readings.outlines_by(model, [finding])[finding]
        parts = [
            outline_path(
                resampled(marks.mask(finding) * np.uint8(255), seen.crop.square, size=SIDE) > 127,
                TRUTH,
            ),
            outline_path(found.over(seen.crop, size=SIDE), FOUND),
        ]
    return pictures.add(seen.crop.pixels), pictures.add_drawing(svg(parts))
