import os
from functools import partial

import pytest

from scorecard.errors import InputError
from scorecard.threads import in_parallel


@pytest.mark.parametrize("fork", [True, False])
def test_results_come_in_order_and_a_jobs_error_reaches_the_caller(fork):
    def refuse():
        raise InputError("No.")

    assert in_parallel([partial(pow, number, 2) for number in range(9)], fork) == [n * n for n in range(9)]
    assert in_parallel([], fork) == []
    with pytest.raises(InputError, match="No"):
        in_parallel([os.getpid, refuse], fork)
