import math
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

from governance.core import turns


def test_one_thread_computes_at_a_time(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_SECONDS", 60)
    inside, most = set(), []

    def compute(number):
        turns.take()
        inside.add(number)
        time.sleep(0.001)
        most.append(len(inside))
        inside.remove(number)
        turns.give_up()

    with ThreadPoolExecutor(20) as threads:
        list(threads.map(compute, range(100)))
    assert (max(most), turns.waiting()) == (1, 0)


def test_a_thread_that_is_stuck_in_its_turn_holds_nobody_up():
    turns.take()
    other = threading.Thread(target=lambda: (turns.take(), turns.give_up()))
    other.start()
    other.join(60)
    assert not other.is_alive()


def test_another_thread_computes_while_one_waits_for_the_disk(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_SECONDS", 600)
    turns.take()
    with turns.set_aside():
        other = threading.Thread(target=lambda: (turns.take(), turns.give_up()), daemon=True)
        other.start()
        other.join(60)
    turns.give_up()
    assert not other.is_alive()


def test_a_chore_waits_while_runs_are_in_line_but_not_for_ever(monkeypatch):
    slept = []
    monkeypatch.setattr(turns, "time", SimpleNamespace(monotonic=lambda: sum(slept), sleep=slept.append))
    monkeypatch.setattr(turns, "_crowded_at", -math.inf)
    turns.take()
    turns.give_up()
    turns.await_lull()
    assert slept == []

    monkeypatch.setattr(turns, "_waiting", {"another run"})
    turns.take()
    turns.give_up()
    turns.await_lull()
    assert sum(slept) == 1

    turns.time.sleep = lambda seconds: (slept.append(seconds), turns.take(), turns.give_up())
    turns.take()
    turns.give_up()
    turns.await_lull(patience=5)
    assert sum(slept) == 6
