import pytest

from fundoscope.cohorts.consensus.rule import Basis, Resolution, Rule, resolve


@pytest.mark.parametrize(
    ("votes", "seniors", "rule", "grade", "basis"),
    [
        ([0, 0, 0], [], Rule.UNANIMOUS, 0, Basis.UNANIMOUS),
        ([2, 2, 2], [3], Rule.UNANIMOUS, 2, Basis.UNANIMOUS),
        ([2, 2, 1], [], Rule.UNANIMOUS, None, Basis.NEEDS_SENIOR),
        ([2, 2, 1], [3], Rule.UNANIMOUS, 3, Basis.ARBITRATED),
        ([2, 1], [1, 2], Rule.UNANIMOUS, None, Basis.SENIORS_DIFFER),
        ([1], [2], Rule.UNANIMOUS, 2, Basis.ARBITRATED),
        ([2, 2, 1], [3], Rule.MAJORITY, 2, Basis.MAJORITY),
        ([2, 2, 1, 0], [], Rule.MAJORITY, None, Basis.NEEDS_SENIOR),
        ([2, 1], [1], Rule.MAJORITY, 1, Basis.ARBITRATED),
        ([2], [], Rule.MAJORITY, None, Basis.TOO_FEW),
        ([], [2], Rule.MAJORITY, None, Basis.TOO_FEW),
    ],
)
def test_resolution_whatever_the_order(votes, seniors, rule, grade, basis):
    for order in (votes, votes[::-1]):
        assert resolve(order, rule=rule, seniors=seniors) == Resolution(grade, basis)
