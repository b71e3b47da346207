"""Refresh the figures in the bundled model's card, from `evaluate` on `test` rows.

Usage: python recipes/model_card.py DATA OUT CARD
"""

import re
import sys
from pathlib import Path

import fundoscope

SOURCES = ["odir", "idrid", "rahim", "mexico", "jsiec"]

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


def cell(evaluation, finding, metric, source):
    try:
        estimate = evaluation.find(finding, metric, group=f"site={source}").estimate
    except KeyError:
        return ""
    if not estimate.defined:
        return ""
    return f"**{estimate.value:.3f}** ({estimate.low:.2f}-{estimate.high:.2f}; {estimate.n})"


def main(data, out, card):
    evaluation = fundoscope.evaluate(
        [data / s / "labels.csv" for s in SOURCES], split="test", out=out
    )
    lines = []
    for title, rows in TABLES.items():
        lines += ["", f"| {title} | {' | '.join(SOURCES)} |", "|---" * (1 + len(SOURCES)) + "|"]
        for words, finding, metric in rows:
            cells = [cell(evaluation, finding, metric, source) for source in SOURCES]
            lines.append(f"| {words} | {' | '.join(cells)} |")
    between = re.compile(r"(?<=<!-- figures -->\n).*(?=<!-- end of figures -->)", re.DOTALL)
    text = between.sub(lambda _: "\n".join(lines) + "\n\n", card.read_text(encoding="utf-8"))
    card.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
