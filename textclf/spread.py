"""Predicting on many files in other processes, here or on a Dask cluster, with rows in order.

Parsing mail is Python's work, so threads do not speed it up. Each worker opens its own files.
"""

import logging
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from textclf import limits
from textclf.document import Document, notes
from textclf.errors import TextclfError
from textclf.features.batches import batches
from textclf.features.sentences import as_sentences
from textclf.model import Model
from textclf.model.verdicts import Verdicts
from textclf.parallel import blaming_workers, connect, cores, in_order
from textclf.readers import ReadOptions, documents_in
from textclf.readers.containers import Source, open_file, sources_at
from textclf.readers.formats import FileReader, blaming

MANY_FILES = 4_000  # Fewer do not repay starting Numba in each process.
SMALL_FILE_BYTES = 32 * limits.MIB  # A worker returns a file whole; larger ones are streamed here.
TASK_BYTES = 4 * limits.MIB
TASK_FILES = 1_000

Done = tuple[list[Verdicts], FileReader, list[tuple[int, str]]]  # The last is the notes.
Submit = Callable[[list[Source]], Any]  # Gives a future of Done.

_worker_model: Model


def file_verdicts(
    model: Model, names: Sequence[str], options: ReadOptions, scheduler: str | None = None
) -> Iterator[Verdicts]:
    listed = [(name, _listing(name, options)) for name in names]
    sources = [source for _, some in listed for source in some]
    if scheduler:
        if any(source.is_pipe for source in sources):
            raise TextclfError("Workers cannot read a pipe. Name files, or drop --scheduler.")
        return _on_cluster(scheduler, model, listed, options)
    if len(sources) >= MANY_FILES and cores() > 1 and all(map(_is_small, sources)):
        return _in_processes(model, listed, options)
    readers = ((name, some, FileReader(options)) for name, some in listed)
    return model.verdicts(_units((d for one in readers for d in documents_in(*one)), options))


def _units(documents: Iterator[Document], options: ReadOptions) -> Iterator[Document]:
    return as_sentences(documents) if options.sentences else documents


def _listing(name: str, options: ReadOptions) -> list[Source]:
    with blaming(name):
        return list(sources_at(name, False, options.outputs))


def _is_small(source: Source) -> bool:
    return not source.is_pipe and os.path.getsize(source.name) <= SMALL_FILE_BYTES


def _in_processes(
    model: Model, listed: list[tuple[str, list[Source]]], options: ReadOptions
) -> Iterator[Verdicts]:
    from concurrent.futures import ProcessPoolExecutor

    with ProcessPoolExecutor(cores(), None, _start_worker, (model,)) as pool:
        judge = partial(_judge_with_worker_model, options)
        yield from _gathered(lambda group: pool.submit(judge, group), 2 * cores(), listed, options)


def _start_worker(model: Model) -> None:
    global _worker_model
    _worker_model = model
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent winds it down.


def _judge_with_worker_model(options: ReadOptions, sources: list[Source]) -> Done:
    return _judge(_worker_model, options, sources)


def _on_cluster(
    address: str, model: Model, listed: list[tuple[str, list[Source]]], options: ReadOptions
) -> Iterator[Verdicts]:
    with connect(address) as client:
        # A task, and not scattered data, so that it is made again if its worker dies.
        shared = client.submit(Model.from_bytes, model.as_bytes(), "The model")
        judge = partial(client.submit, _judge, shared, options, pure=False)
        ahead = 3 * max(sum(client.nthreads().values()), 1)
        yield from _gathered(lambda group: judge([*map(_absolute, group)]), ahead, listed, options)


def _absolute(source: Source) -> Source:
    """For a worker with another current folder. The name, and so the ids, stay as they are."""
    return replace(source, open=partial(open_file, os.path.abspath(source.name)))


def _gathered(
    submit: Submit, ahead: int, listed: list[tuple[str, list[Source]]], options: ReadOptions
) -> Iterator[Verdicts]:
    """Results in order, with only `ahead` tasks under way, across the ends of inputs too."""
    planned = [(name, _groups(sources)) for name, sources in listed]
    done = in_order(submit, (group for _, groups in planned for group in groups), ahead)
    for name, groups in planned:
        whole = FileReader(options)
        for _ in groups:
            with blaming_workers():
                verdicts, reader, said = next(done)
            for level, note in said:
                notes.log(level, "%s", note)
            whole.add_counts(reader)
            yield from verdicts
        whole.finish(name)


def _groups(sources: list[Source]) -> list[list[Source]]:
    groups: list[list[Source]] = []
    size = TASK_BYTES
    for source in sources:
        if size >= TASK_BYTES or len(groups[-1]) >= TASK_FILES:
            groups.append([])
            size = 0
        groups[-1].append(source)
        size += os.path.getsize(source.name)
    return groups


def _judge(model: Model, options: ReadOptions, sources: list[Source]) -> Done:
    reader = FileReader(options)
    with _holding_notes() as said:
        verdicts = list(map(model.judge, batches(_units(reader.read(sources), options))))
    for document in (document for some in verdicts for document in some.documents):
        document.headers = document.headers and document.headers[:1]  # Enough to show it is mail.
    return verdicts, reader, said


@contextmanager
def _holding_notes() -> Iterator[list[tuple[int, str]]]:
    """A worker has no terminal, and has the parent's logging only if it was forked."""
    said: list[tuple[int, str]] = []
    thread = threading.get_ident()

    def hold(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            said.append((record.levelno, record.getMessage()))
        return record.thread != thread

    notes.setLevel(logging.INFO)
    notes.addFilter(hold)
    try:
        yield said
    finally:
        notes.removeFilter(hold)
