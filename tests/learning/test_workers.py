from contextlib import closing

import pytest

from semclf.registry import Registry
from semclf.runtime.workers import WorkerError, Workers


def test_a_workers_failure_is_reported_without_its_data_and_the_next_call_works():
    with closing(Workers(1, int, Registry())) as workers:
        with pytest.raises(WorkerError, match="ValueError") as caught:
            workers.submit("Quackenbush").result()
        assert "Quackenbush" not in str(caught.value) and workers.submit("7").result() == 7
