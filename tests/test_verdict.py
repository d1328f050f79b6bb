import pytest

from dialogauth.domain.evidence import MATCH, MISMATCH, Doubt, unclear


@pytest.mark.parametrize("verdict", [MATCH, MISMATCH, *map(unclear, Doubt)])
def test_a_verdict_cannot_be_taken_for_true_or_false(verdict):
    with pytest.raises(TypeError):
        bool(verdict)
