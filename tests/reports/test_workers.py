import contextlib
import multiprocessing
import os
import signal
import subprocess
import sys
import time

import pytest
from threadpoolctl import threadpool_info

from tests.support import ROOT, run
from xlcv.reports.workers import BATCH_BYTES, BATCH_ITEMS, map_in_order

SPAWNED = "import multiprocessing as m, xlcv.cli as c; m.set_start_method('spawn'); c.main()"
STUCK = """
import os, signal, time
from xlcv.reports.workers import map_in_order
import multiprocessing; multiprocessing.set_start_method("fork")
# A shell starts background jobs with SIGINT ignored, and their children inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)
def wait(batch):
    os.write(1, b"started\\n")
    time.sleep(100)
map_in_order(wait, range(4), 2, "", repr)
"""
forks = pytest.mark.skipif(
    multiprocessing.get_all_start_methods()[0] != "fork", reason="needs fork to share a test's code"
)


def threads(batch):
    return [max(pool["num_threads"] for pool in threadpool_info())] * len(batch)


def die_on_seven(batch):
    if 7 in batch:
        os._exit(1)
    return batch


def as_numbers(batch):
    return list(map(int, batch))


def test_small_items_are_batched_and_a_large_one_is_alone():
    sizes = [10] * 300 + [BATCH_BYTES] + [10] * 300
    batches = map_in_order(lambda batch: [batch], sizes, 1, "", repr, size_of=int)
    assert [size for batch in batches for size in batch] == sizes
    assert [BATCH_BYTES] in batches
    assert max(map(len, batches)) == BATCH_ITEMS


def test_a_few_items_are_not_batched_so_that_all_workers_get_some():
    assert map_in_order(lambda batch: [len(batch)], range(8), 1, "", repr) == [1] * 8


@forks
@pytest.mark.parametrize("workers", [1, 2])
def test_each_process_has_one_blas_thread(workers):
    assert map_in_order(threads, range(4), workers, "", repr) == [1] * 4


@forks
def test_a_dead_worker_costs_only_its_own_item():
    assert map_in_order(die_on_seven, range(60), 2, "", str) == [*range(7), "7", *range(8, 60)]


@forks
def test_an_error_in_a_worker_is_raised_and_leaves_no_worker():
    with pytest.raises(ValueError, match="seven"):
        map_in_order(as_numbers, ["1", "seven", "3"], 2, "", str)
    assert not multiprocessing.active_children()


def test_spawned_workers_give_the_same_report_in_the_same_language(tmp_path):
    (tmp_path / "a.csv").write_text("x,y\n1,2\n2,4\n3,5\n4,4\n5,5\n")
    (tmp_path / "b.csv").write_text("x,y\n1,2\n2,<4\n3,5\n")
    arguments = ["report", str(tmp_path), "--json", "--lang", "zh"]
    command = [sys.executable, "-c", SPAWNED, *arguments, "--workers", "2"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, done.stderr) == (3, "")
    assert done.stdout == run(*arguments, "--workers", "1").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="needs process groups and fork")
@pytest.mark.parametrize("stop", ["SIGINT", "SIGKILL"])
def test_no_worker_outlives_an_interrupt_or_its_parent(stop):
    command = [sys.executable, "-c", STUCK]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, start_new_session=True, cwd=ROOT
    ) as process:
        try:
            assert process.stdout.readline() == b"started\n"
            time.sleep(0.2)
            process.send_signal(signal.Signals[stop])
            process.communicate(timeout=30)  # the pipes close only when the workers have gone
            assert process.returncode == -signal.Signals[stop]
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


HALF_SENT = """
import os, signal, struct, sys, time
from xlcv.cli import _leave
from xlcv.reports.workers import map_in_order

def half_send(batch):
    frame = sys._getframe()
    while "pipe" not in frame.f_locals:
        frame = frame.f_back
    if batch == [1]:
        os.write(frame.f_locals["pipe"].fileno(), struct.pack("!i", 1000))
        time.sleep(0.2)
        os.kill(os.getppid(), signal.SIGTERM)
    time.sleep(60)

if __name__ == "__main__":
    import multiprocessing
    multiprocessing.set_start_method("fork")
    signal.signal(signal.SIGTERM, _leave)
    map_in_order(half_send, [0, 1], 2, "", str)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs fork and POSIX signals")
def test_sigterm_does_not_wait_for_a_result_that_was_half_sent():
    done = subprocess.run([sys.executable, "-c", HALF_SENT], capture_output=True, timeout=20)
    assert (done.returncode, done.stderr) == (143, b"")
