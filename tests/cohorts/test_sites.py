import pytest

from fundoscope.cohorts.sites import site_names


@pytest.mark.parametrize(
    "sites",
    [
        {"odir/labels.csv": "odir", "odir/trainLabels.csv": "odir", "odir/test.xlsx": "odir"},
        {"north.csv": "north", "north_test.csv": "north", "south.csv": "south"},
        {"site1.csv": "site1", "data1.csv": "data1", "data2.csv": "data2"},
        {"a/data/labels.csv": "a/data", "b/data/labels.csv": "b/data"},
        {"a/north.csv": "a/north", "b/north.csv": "b/north"},
        {"north.csv": "north.csv", "north/labels.csv": "north"},
    ],
)
def test_site_names(tmp_path, sites):
    assert site_names([tmp_path / table for table in sites]) == list(sites.values())
