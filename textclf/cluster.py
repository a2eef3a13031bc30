"""`predict --scheduler`: many files spread over a Dask cluster, with the rows still in order.

Each worker opens the files itself, so they must be at the same paths there.
"""

import logging
import os
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import Any

from textclf.errors import TextclfError
from textclf.model import Model
from textclf.model.verdicts import Verdicts
from textclf.readers import ReadOptions, nothing_found
from textclf.readers.containers import Source, open_file, sources_at
from textclf.readers.formats import FileReader, blaming

CONNECT_SECONDS = 15
TASK_BYTES = 1 << 22
TASK_FILES = 1_000


def verdicts_on_cluster(
    address: str, model: Model, names: Sequence[str], options: ReadOptions
) -> Iterator[Verdicts]:
    if "-" in names:
        raise TextclfError("Workers cannot read standard input. Name files, or drop --scheduler.")
    with _connect(address) as client:
        # A task, and not scattered data, so that it is made again if its worker dies.
        shared = client.submit(Model.from_bytes, model.as_bytes(), "The model")
        submit = partial(client.submit, _judge_files, shared, options, pure=False)
        tasks = ((name, submit(group)) for name in names for group in _groups(name))
        pending = deque(islice(tasks, 3 * max(sum(client.nthreads().values()), 1)))
        empty = dict.fromkeys(names)
        while pending:
            name, task = pending.popleft()
            pending.extend(islice(tasks, 1))
            for verdicts in _result(task):
                empty.pop(name, None)
                yield verdicts
    for name in empty:
        raise nothing_found(name)


def _connect(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise TextclfError("--scheduler needs Dask. Install textclf's `dask` extra.") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        client: Any = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)  # type: ignore[no-untyped-call]
        client.wait_for_workers(1, timeout=4 * CONNECT_SECONDS)
    except (OSError, ValueError) as error:
        raise TextclfError(
            f"No cluster with workers answers at {address}. Check --scheduler."
        ) from error
    return client


def _result(task: Any) -> list[Verdicts]:
    try:
        return list(task.result())
    except TextclfError:
        raise
    except Exception as error:
        raise TextclfError(f"The cluster failed ({error!r}). Check the workers' logs.") from error


def _groups(name: str) -> Iterator[list[Source]]:
    """Small files travel together. Paths are made absolute, and ids stay as they were."""
    group: list[Source] = []
    size = 0
    with blaming(name):
        for source in sources_at(name, need_labels=False):
            group.append(replace(source, open=partial(open_file, os.path.abspath(source.name))))
            size += os.path.getsize(source.name)
            if size >= TASK_BYTES or len(group) >= TASK_FILES:
                yield group
                group, size = [], 0
    if group:
        yield group


def _judge_files(model: Model, options: ReadOptions, sources: Iterable[Source]) -> list[Verdicts]:
    reader = FileReader(options)
    return list(model.verdicts(d for source in sources for d in reader.documents(source)))
