import pytest

from dialogauth.domain.enrolment import Finished, Say
from tests.dialog.test_enrolment import advance, begin


@pytest.mark.parametrize("adding", [False, True])
def test_the_count_of_recordings_to_go_falls_by_one_with_each(adding):
    dialog, counts = begin("en", "yue", adding=adding), []
    while dialog.step != Finished():
        if isinstance(dialog.step, Say):
            counts.append(dialog.takes_left)
        advance(dialog, seconds=4)
    assert [*counts, dialog.takes_left] == list(range(len(counts), -1, -1))
