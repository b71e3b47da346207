"""Refresh the figures in the bundled models' card, from `evaluate`.

Usage: python recipes/model_card.py DATA BUILD CARD

BUILD holds the held-out models that `make models` leaves there.
"""

import re
import sys
from pathlib import Path

from tables import read_source, write_table

import fundoscope

SOURCES = ["odir", "idrid", "rahim", "mexico", "jsiec"]
OTHERS = ["kim_discs", "hvdropdb", "idrid_lesions", "heimed", "hrf", "chase", "stare", "drishti"]

TABLES = {
    "Triage": [
        ("Referable DR not `routine`", "referable_dr", "positives_not_routine"),
        ("All that need a doctor not `routine`", "triage", "sensitivity"),
        ("Emergencies `urgent`", "emergency", "positives_urgent"),
        ("Emergencies not `routine`", "emergency", "positives_not_routine"),
        ("Proliferative DR called as such", "dr_grade=4", "sensitivity"),
        ("Healthy eyes `routine`", "triage", "specificity"),
        ("Healthy eyes `urgent`", "triage", "healthy_urgent"),
        ("Photographs graded", "triage", "graded"),
    ],
    "AUC, graded photographs": [
        ("Referable DR", "referable_dr", "auc"),
        ("Any DR", "any_dr", "auc"),
        ("Pathologic myopia", "pathologic_myopia", "auc"),
        ("Drusen or AMD", "drusen_or_amd", "auc"),
        ("Abnormal", "abnormal", "auc"),
        ("Emergency", "emergency", "auc"),
        ("Gradable", "gradable", "auc"),
    ],
    "AUC, ungradable ones too": [
        ("Referable DR", "referable_dr", "auc_all"),
        ("Pathologic myopia", "pathologic_myopia", "auc_all"),
        ("Drusen or AMD", "drusen_or_amd", "auc_all"),
        ("Abnormal", "abnormal", "auc_all"),
        ("Emergency", "emergency", "auc_all"),
    ],
    "DR calls": [
        ("Referable DR, sensitivity", "referable_dr", "sensitivity"),
        ("Referable DR, specificity", "referable_dr", "specificity"),
        ("Grade, quadratic-weighted kappa", "dr_grade", "qwk"),
    ],
}

# Each row: words, the held-out model or "", finding, metric, and the sources or groups.
LISTS = {
    "Anatomy": [
        ("Vessel Dice", "", "vessel", "dice", "vessels=adults hrf chase stare hvdropdb"),
        ("Vessel clDice", "", "vessel", "cldice", "vessels=adults hvdropdb"),
        ("Disc Dice", "", "disc", "dice", "drishti idrid_lesions hvdropdb"),
        ("Disc centre, error", "", "disc", "distance", "idrid heimed hvdropdb"),
        ("Disc found", "", "disc", "found", "idrid heimed hvdropdb"),
        ("Fovea, error", "", "fovea", "distance", "idrid"),
        ("Fovea found", "", "fovea", "found", "idrid"),
        ("Eye's side", "", "pictured_side", "accuracy", "odir rahim mexico"),
        ("Vessel Dice", "anatomy", "vessel", "dice", "stare"),
        ("Disc Dice", "anatomy", "disc", "dice", "drishti"),
    ],
    "Disc": [
        ("Swollen, AUC, ungradable ones too", "", "disc_swollen", "auc_all", "kim_discs"),
        ("Swollen discs called so", "", "disc_swollen", "sensitivity", "kim_discs"),
        ("Swollen discs `urgent`", "", "disc_swollen", "positives_urgent", "kim_discs jsiec"),
        ("Other discs not called swollen", "", "disc_swollen", "specificity", "kim_discs odir"),
        ("Other abnormality, AUC", "", "disc_other", "auc_all", "kim_discs"),
        ("Other abnormality, sensitivity", "", "disc_other", "sensitivity", "kim_discs"),
        ("Other abnormality, specificity", "", "disc_other", "specificity", "kim_discs odir"),
        ("Swollen, AUC", "disc", "disc_swollen", "auc_all", "jsiec"),
        ("Swollen discs called so", "disc", "disc_swollen", "sensitivity", "jsiec"),
        ("Swollen discs not `routine`", "disc", "disc_swollen", "positives_not_routine", "jsiec"),
        ("Other discs not called swollen", "disc", "disc_swollen", "specificity", "jsiec"),
        ("Other abnormality, sensitivity", "disc", "disc_other", "sensitivity", "jsiec"),
    ],
    "Lesions": [
        (f"{words}, {how}", "", finding, metric, "idrid_lesions")
        for finding, words in (
            ("hard_exudate", "Hard exudates"),
            ("soft_exudate", "Cotton-wool spots"),
            ("haemorrhage", "Haemorrhages"),
        )
        for metric, how in (
            ("dice_pooled", "Dice of all pixels"),
            ("pixel_sensitivity", "true pixels found"),
        )
    ],
}
HELD_OUT = {"anatomy": ["stare", "drishti"], "disc": ["jsiec"]}


def cell(evaluation, finding, metric, source):
    try:
        group = source if "=" in source else f"site={source}"
        estimate = evaluation.find(finding, metric, group=group).estimate
    except KeyError:
        return ""
    if not estimate.defined:
        return ""
    value, limit = (".2%", ".2%") if metric == "distance" else (".3f", ".2f")
    limits = f"{estimate.low:{limit}}-{estimate.high:{limit}}"
    return f"**{estimate.value:{value}}** ({limits}; {estimate.n})"


def table(data, source, out, *, only=None):
    """The source's own, in which a normal eye of odir has a normal disc."""
    rows = [row for row in read_source(data, source) if not only or row[only]]
    for row in rows:
        if source == "odir":
            row["disc"] = "normal" if row["normal"] == "1" else ""
        if source in ("hrf", "chase", "stare"):
            row["vessels"] = "adults"
    return write_table(out / f"{source}.csv", rows)


def evaluations(data, build):
    out = build / "evaluation"
    tables = [table(data, source, out / "tables") for source in SOURCES + OTHERS]
    done = {"": fundoscope.evaluate(tables, split="test", by="vessels", out=out / "bundled")}
    for name, sources in HELD_OUT.items():
        only = "disc" if name == "disc" else None
        done[name] = fundoscope.evaluate(
            [table(data, source, out / f"{name}-tables", only=only) for source in sources],
            model=build / f"{name}-held-out.fundoscope",
            split="all",
            out=out / name,
        )
    return done


def main(data, build, card):
    done, parts = evaluations(data, build), {"Screening": []}
    for title, rows in TABLES.items():
        lines = ["", f"| {title} | {' | '.join(SOURCES)} |", "|---" * (1 + len(SOURCES)) + "|"]
        for words, finding, metric in rows:
            cells = [cell(done[""], finding, metric, source) for source in SOURCES]
            lines.append(f"| {words} | {' | '.join(cells)} |")
        parts["Screening"] += lines
    for title, rows in LISTS.items():
        parts[title] = ["", "| Figure | Source | Value |", "|---|---|---|"]
        for words, held_out, finding, metric, sources in rows:
            for place, source in enumerate(sources.split()):
                where = source.replace("vessels=adults", "hrf, chase and stare")
                where += ", all rows, **trained without it**" if held_out else ""
                value = cell(done[held_out], finding, metric, source)
                parts[title].append(f"| {'' if place else words} | {where} | {value} |")
    text = card.read_text(encoding="utf-8")
    for title, lines in parts.items():
        between = re.compile(rf"(?<=<!-- {title} figures -->\n).*?(?=<!-- end -->)", re.DOTALL)
        text = between.sub("\n".join(lines) + "\n\n", text, count=1)
    card.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
