import numpy as np
import pytest
from scipy.special import expit

from fundoscope.models.model import calibrated, call
from fundoscope.studies.schema import Finding
from fundoscope.training.calibration import fit_operating_points


def two_columns(margin):
    return np.column_stack([np.zeros(len(margin)), margin])


def fitted_calls(findings, margins, labels, sites=None):
    logits = {name: two_columns(margin) for name, margin in margins.items()}
    sites = np.array(["a"] * len(next(iter(labels.values())))) if sites is None else sites
    points = fit_operating_points(findings, logits, labels, sites)
    return {n: call(f, points[n], calibrated(logits[n], points[n])) for n, f in findings.items()}


def test_calibration_undoes_overconfidence_and_class_balancing():
    rng = np.random.default_rng(0)
    true_margin = rng.normal(-2, 2, 20_000)
    labels = (rng.random(20_000) < expit(true_margin)).astype(int)
    logits = two_columns(3 * true_margin + 4)
    points = fit_operating_points(
        {"a": Finding()}, {"a": logits}, {"a": labels}, np.full(20_000, "s")
    )
    assert calibrated(logits, points["a"])[:, 1] == pytest.approx(expit(true_margin), abs=0.02)


def test_the_sensitivity_holds_on_every_site_and_is_not_overshot():
    rng = np.random.default_rng(0)
    labels, sites = np.tile([0, 0, 0, 1], 200), np.repeat(["easy", "hard"], 400)
    margin = rng.normal(size=800) + labels * np.where(sites == "easy", 4, 1.5)
    calls = fitted_calls({"a": Finding(sensitivity=0.9)}, {"a": margin}, {"a": labels}, sites)["a"]
    assert calls[(labels == 1) & (sites == "hard")].mean() == pytest.approx(0.9)
    assert calls[(labels == 1) & (sites == "easy")].mean() >= 0.9


def test_specificity_wins_for_an_urgent_finding():
    rng = np.random.default_rng(0)
    labels = (np.arange(2000) < 40).astype(int)
    finding = Finding(sensitivity=0.99, specificity=0.99)
    calls = fitted_calls({"a": finding}, {"a": rng.normal(size=2000) + 2 * labels}, {"a": labels})
    assert calls["a"][labels == 0].mean() == pytest.approx(0.01, abs=0.001)


def test_a_catch_all_clears_more_healthy_eyes_for_the_same_catch():
    rng = np.random.default_rng(0)
    ill = (np.arange(3000) < 600).astype(int)
    named = (np.arange(3000) < 400).astype(int)
    margins = {"all": rng.normal(size=3000) + 1.5 * ill, "named": rng.normal(size=3000) + 8 * named}
    referred = {}
    for catch_all in (False, True):
        findings = {
            "all": Finding(sensitivity=0.9, catch_all=catch_all),
            "named": Finding(sensitivity=0.9),
        }
        calls = fitted_calls(findings, margins, {"all": ill, "named": named})
        referred[catch_all] = calls["all"] | calls["named"]
    assert referred[True][ill == 1].mean() >= 0.9
    assert referred[True][ill == 0].mean() < referred[False][ill == 0].mean() - 0.1


def test_no_validation_labels_leave_the_heads_as_they_are():
    calls = fitted_calls(
        {"a": Finding(sensitivity=0.9)}, {"a": np.array([-1.0, 1])}, {"a": np.array([-1, -1])}
    )
    assert calls["a"].tolist() == [0, 1]


def test_a_validation_set_with_no_positives_does_not_silence_the_finding():
    margin, labels = np.r_[np.full(200, -2.0), 2], np.r_[np.zeros(200, int), -1]
    assert fitted_calls({"a": Finding(sensitivity=0.9)}, {"a": margin}, {"a": labels})["a"][-1] == 1


def test_rare_bad_photographs_are_still_caught():
    good = (np.arange(4000) >= 100).astype(int)
    margin = np.random.default_rng(0).normal(size=4000) + 3.2 * good
    calls = fitted_calls({"gradable": Finding()}, {"gradable": margin}, {"gradable": good})[
        "gradable"
    ]
    assert calls[good == 0].mean() <= 0.11
    assert calls[good == 1].mean() >= 0.95
