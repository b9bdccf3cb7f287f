import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from bearinglab.support.turns import giving_way, in_turns


def test_one_thread_works_at_a_time():
    events = []

    def work(name):
        events.append(name)
        time.sleep(0.005)
        events.append(name)

    with ThreadPoolExecutor(4) as threads:
        list(threads.map(in_turns(work), range(8)))
    assert len(events) == 16 and events[::2] == events[1::2]


def test_threads_that_give_way_work_together():
    meeting = threading.Barrier(2, timeout=30)

    def work(_):
        with giving_way():
            return meeting.wait()

    with ThreadPoolExecutor(2) as threads:
        assert sorted(threads.map(in_turns(work), range(2))) == [0, 1]


def test_a_failure_frees_the_turn():
    @in_turns
    def inverse(number):
        with giving_way():
            return 1 / number

    with pytest.raises(ZeroDivisionError):
        inverse(0)
    assert inverse(2) == 0.5
