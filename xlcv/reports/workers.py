"""Batches of items shared among all cores, with the outcomes in the items' order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from typing import TypeVar

from xlcv.cores import HAS_THREADS, one_blas_thread
from xlcv.progress import progress

Item = TypeVar("Item")
Outcome = TypeVar("Outcome")

MAX_WORKERS = 61  # Windows' limit
BATCH_ITEMS, BATCH_BYTES = 32, 2**19
BATCHES_PER_WORKER = 8  # at least, so that the workers finish at about the same time


def map_in_order(
    function: Callable[[Sequence[Item]], list[Outcome]],
    items: Sequence[Item],
    workers: int,
    description: str,
    if_crashed: Callable[[Item], Outcome],
    size_of: Callable[[Item], int] = lambda item: 0,
) -> list[Outcome]:
    """Apply a function to batches of the items on several processes, and join its outcomes.

    `if_crashed` gives the outcome of an item whose worker died, as when memory runs out. Every
    process has one BLAS thread, so that sums round alike however many workers there are.
    """
    workers = min(workers, len(items), MAX_WORKERS)
    most = min(BATCH_ITEMS, 1 + len(items) // (1 + BATCHES_PER_WORKER * workers))
    batches = list(make_batches(range(len(items)), lambda i: size_of(items[i]), most))
    if workers > 1 and HAS_THREADS:
        from xlcv.reports.processes import map_on_processes  # a browser cannot import it

        finished = map_on_processes(function, items, batches, workers, if_crashed)
    else:
        finished = ((batch, function([items[i] for i in batch])) for batch in batches)
    outcomes: dict[int, list[Outcome]] = {}
    with one_blas_thread(), progress(description, len(items)) as advance, closing(finished):
        for batch, own in finished:
            outcomes[batch[0]] = own
            advance(len(batch))
    return [outcome for first in sorted(outcomes) for outcome in outcomes[first]]


def make_batches(
    items: Iterable[Item], size_of: Callable[[Item], int], most: int = BATCH_ITEMS
) -> Iterator[list[Item]]:
    """Group small items together, given their sizes in bytes. A large one is a batch by itself."""
    batch: list[Item] = []
    total = 0
    for item in items:
        size = size_of(item)
        if batch and (len(batch) == most or total + size > BATCH_BYTES):
            yield batch
            batch, total = [], 0
        batch.append(item)
        total += size
    if batch:
        yield batch
