"""Running the repeats of an experiment on every core."""

import time
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

_WORTH_SPREADING = 2.0  # seconds of work left, to repay starting other processes


def each_timed(
    work: Callable[[Item], Result], items: Sequence[Item]
) -> Iterator[tuple[Result, float]]:
    """Each item's result, in order, with the processor seconds that it took."""
    result, seconds = _timed(work, items[0])
    yield result, seconds
    if seconds * len(items[1:]) < _WORTH_SPREADING:
        yield from (_timed(work, item) for item in items[1:])
    else:
        from joblib import Parallel, delayed

        pool = Parallel(n_jobs=-1, return_as="generator", max_nbytes=None)
        yield from pool(delayed(_timed)(work, item) for item in items[1:])


def _timed(work: Callable[[Item], Result], item: Item) -> tuple[Result, float]:
    with threadpool_limits(1):  # matrices this small only lose by threads
        started = time.process_time()
        return work(item), time.process_time() - started
