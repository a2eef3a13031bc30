"""One ordered, bounded map, on threads, processes or Dask."""

import logging
import os
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from itertools import chain, islice
from typing import Any, TypeVar

from textclf.errors import TextclfError

T = TypeVar("T")
R = TypeVar("R")

MOST_THREADS = 8  # Past this the Python between kernels is the limit, and memory only grows.
CONNECT_SECONDS = 15


def cores() -> int:
    """How many threads are worth running."""
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(usable or 1, MOST_THREADS)


def in_order(submit: Callable[[T], "Future[R]"], items: Iterable[T], ahead: int) -> Iterator[R]:
    """`map` on any pool of threads, processes or machines, with only `ahead` tasks waiting."""
    pending: deque[Future[R]] = deque()
    for item in items:
        pending.append(submit(item))
        while pending and (pending[0].done() or len(pending) > ahead):
            yield pending.popleft().result()
    while pending:
        yield pending.popleft().result()


def in_threads(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    items = iter(items)
    first = list(islice(items, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    items = chain(iter(first), items)
    del first
    pool = ThreadPoolExecutor(cores())
    try:
        yield from in_order(lambda item: pool.submit(function, item), items, cores() + 1)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def connect(address: str) -> Any:
    """A client of the Dask scheduler at `address`, once it has a worker."""
    try:
        import distributed
    except ImportError:
        raise TextclfError("--scheduler needs Dask. Install textclf's `dask` extra.") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    warnings.filterwarnings("ignore", "Sending large graph")  # Scattered data dies with a worker.
    make_client: Any = distributed.Client
    try:
        client = make_client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        client.wait_for_workers(1, timeout=4 * CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise TextclfError(f"No workers answer at {address}. Check --scheduler.") from error
    return client


def worker_threads(cluster: Any) -> int:
    return max(int(sum(cluster.nthreads().values())), 1)


@contextmanager
def blaming_workers() -> Iterator[None]:
    try:
        yield
    except TextclfError:
        raise
    except Exception as error:
        raise TextclfError(f"A worker failed ({error!r}). Check its memory and its log.") from error
