"""Worker processes.

The standard pools cannot tell which item a worker died on, or be stopped at once. Here each worker
has its own pipe and one batch at a time, which makes both simple.
"""

import os
import signal
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from multiprocessing import Pipe, Process, parent_process
from multiprocessing.connection import Connection, wait
from threading import Thread
from typing import Any

from xlcv.cores import one_blas_thread
from xlcv.language import current_language, flag_names
from xlcv.progress import watcher


def map_on_processes(
    function: Callable[[Any], Any],
    items: Sequence[Any],
    batches: Sequence[list[int]],
    workers: int,
    if_crashed: Callable[[Any], Any],
) -> Generator[tuple[list[int], list[Any]], None, None]:
    """Yield each batch of positions with its outcomes as it finishes. Closing stops the workers."""
    processes: list[Process] = []

    def start_worker() -> Any:
        ours, theirs = Pipe()
        with theirs:  # once only the worker has this end, its death closes the pipe
            wording = current_language.get(), flag_names.get()
            process = Process(target=_work, args=(theirs, function, *wording))
            process.start()
            processes.append(process)
        return ours

    waiting = list(reversed(batches))
    busy: dict[Any, list[int]] = {}  # the batch that went down each pipe
    try:
        idle = [start_worker() for _ in range(workers)]
        while waiting or busy:
            while waiting and len(busy) < workers:
                pipe = idle.pop() if idle else start_worker()
                busy[pipe] = waiting.pop()
                with suppress(OSError):  # a dead worker is noticed when its answer is read
                    pipe.send([items[position] for position in busy[pipe]])
            ready: Any = wait(busy)[0]
            batch = busy.pop(ready)
            try:
                outcomes, error = ready.recv()
                idle.append(ready)
            except (EOFError, OSError):
                if len(batch) > 1:  # try each alone, so that only the item at fault is lost
                    waiting += ([position] for position in batch)
                    continue
                outcomes, error = [if_crashed(items[batch[0]])], None
            if error:
                raise error
            yield batch, outcomes
    finally:
        for process in processes:
            process.kill()
            process.join()


def _work(pipe: Connection, function: Callable[[Any], Any], language: str, names: Any) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to answer
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # a forked worker inherits the parent's handler
    current_language.set(language)
    flag_names.set(names)
    watcher.set(None)
    one_blas_thread()
    Thread(target=_exit_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):  # the parent has closed the pipe
        while True:
            batch = pipe.recv()
            try:
                pipe.send((function(batch), None))
            except Exception as error:
                pipe.send((None, error))


def _exit_with_parent() -> None:
    """End this worker when its parent ends, even in the middle of a long item."""
    if parent := parent_process():
        parent.join()
        os._exit(1)
