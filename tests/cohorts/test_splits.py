from pathlib import Path

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from fundoscope.cohorts.entry import Entry
from fundoscope.cohorts.splits import assign_folds, group_names, hold_out

COHORTS = st.lists(st.tuples(st.integers(0, 40).map(str), st.integers(0, 3)), min_size=1)


def entry(patient, site="a"):
    return Entry(path=Path(), image="", site=site, patient=patient)


def test_ids_are_text_and_belong_to_a_site():
    entries = [entry("007"), entry("7"), entry("7", "b"), entry("7"), entry(""), entry("")]
    names = group_names(entries, list("uvwxyz"), [])
    assert names[1] == names[3]
    assert len(set(names)) == 5


def test_copies_chain_patients_together():
    entries = [entry("1"), entry("1"), entry("2"), entry("2"), entry(""), entry("3")]
    names = group_names(entries, list("uvwxyz"), [(1, 2), (3, 4)])
    assert [name == names[0] for name in names] == [True] * 5 + [False]


@given(rows=COHORTS, order=st.randoms())
def test_a_group_stays_on_one_side_whatever_the_order_of_rows(rows, order):
    def sides(rows):
        groups, strata = zip(*rows, strict=True)
        held = hold_out(groups, strata, share=0.3, seed=1)
        return set(zip(groups, held, assign_folds(groups, strata, folds=3, seed=1), strict=True))

    assert len(sides(rows)) == len({group for group, _ in rows})
    assert sides(order.sample(rows, len(rows))) == sides(rows)


def test_a_rare_class_is_on_both_sides_and_in_every_fold():
    groups, strata = [str(n) for n in range(105)], np.array([0] * 100 + [1] * 5)
    held = hold_out(groups, strata.tolist(), share=0.2, seed=0)
    assert (held[:100].sum(), held[100:].sum()) == (20, 1)
    assert sorted(assign_folds(groups, strata.tolist(), folds=5, seed=0)[100:]) == [0, 1, 2, 3, 4]
    assert (held != hold_out(groups, strata.tolist(), share=0.2, seed=1)).any()


def test_a_new_site_gives_up_its_own_share_when_the_old_one_is_barred():
    groups, sites = [str(n) for n in range(120)], ["old"] * 100 + ["new"] * 20
    held = hold_out(groups, sites, share=0.2, seed=0, barred=groups[:95])
    assert (held[:95].sum(), held[95:100].sum(), held[100:].sum()) == (0, 5, 4)
