"""The worst errors, with their pictures where a model was run."""

from collections import defaultdict
from dataclasses import dataclass

from fundoscope.evaluation.mistakes import Mistake, worst_mistakes
from fundoscope.evaluation.trial import Trial
from fundoscope.reports.evaluation_tables import Table
from fundoscope.reports.pictures import PictureFolder, heatmap_overlay
from fundoscope.workers import in_parallel


@dataclass(frozen=True, kw_only=True)
class ShownError:
    finding: str
    model: str
    name: str
    truth: str
    call: str
    score: str
    picture: str = ""
    heatmap: str = ""


def shown_errors(trial: Trial, pictures: PictureFolder | None) -> list[ShownError]:
    tasks = {task.name: task for task in trial.tasks if not task.part_of}
    mistakes = [
        mistake
        for task in tasks.values()
        for model, said in task.answers.items()
        if not said.reader
        for mistake in worst_mistakes(task, model)
    ]
    images = _images(trial, mistakes, pictures) if pictures else {}
    return [
        ShownError(
            finding=one.finding,
            model=one.model,
            name=trial.cases.names[one.row],
            truth=tasks[one.finding].words[one.truth],
            call=tasks[one.finding].words[one.call],
            score="" if one.score is None else f"{one.score:.3g}".replace("-", "\N{MINUS SIGN}"),
            **images.get(one, {}),
        )
        for one in mistakes
    ]


def _images(
    trial: Trial, mistakes: list[Mistake], pictures: PictureFolder
) -> dict[Mistake, dict[str, str]]:
    """Each photograph is examined once more, however many findings it was wrong for."""
    runs = {run.name: run for run in trial.runs}
    by_photograph = defaultdict(list)
    for mistake in mistakes:
        by_photograph[mistake.model, mistake.row].append(mistake)

    def work(own: list[Mistake]) -> dict[Mistake, dict[str, str]]:
        seen = runs[own[0].model].examine_again(own[0].row)
        if seen.crop is None:  # The file has gone since.
            return {}
        picture = pictures.add(seen.crop.pixels)
        return {
            one: {"picture": picture, "heatmap": heatmap_overlay(seen.heatmap(one.finding))}
            for one in own
        }

    done = in_parallel(work, list(by_photograph.values()), "Drawing errors")
    return {mistake: images for some in done for mistake, images in some.items()}


def errors_table(errors: list[ShownError]) -> Table:
    rows = [[e.finding, e.model, e.name, e.truth, e.call, e.score] for e in errors]
    columns = ["Finding", "By", "Photograph", "Truth", "Called", "Score"]
    return Table("errors", "Worst errors", columns, rows, naming=3)
