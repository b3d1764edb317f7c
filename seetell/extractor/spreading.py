"""Many files, or a long one, on every core. The results keep the order of the files."""

import copy
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain, groupby, islice
from typing import Any, cast

from seetell.core import storage
from seetell.core.concurrency import ahead
from seetell.core.documents import Skipped, count_pages
from seetell.core.errors import DocumentError, UsageError
from seetell.extractor.extractor import Extractor, Task
from seetell.extractor.files import File, Source, files_in
from seetell.extractor.workers import Workers, WorkersReader, usable_cores
from seetell.models.catalogue import PageReader

# Workers take about a second to start. That pays for this many files, or once this many seconds have gone by.
MANY_FILES, PATIENCE = 24, 1.5
LONG = 8  # A file of this many pages has them read by all workers, and a shorter one goes to one worker whole.
QUEUED = 8  # files for each worker, so that none waits while a slow file holds up those behind it


def run_spread(
    extractor: Extractor,
    task: Task,
    sources: Source | Iterable[Source],
    count: int | None,
    on_skip: Callable[[Skipped], None],
) -> Iterator[tuple[File, list[Any]]]:
    if count is not None and count < 1:
        raise UsageError("There must be at least one worker.")
    listed = _listed(sources, on_skip)
    first = list(islice(listed, MANY_FILES))
    files = _files(chain(first, listed), on_skip)
    count = count or usable_cores()
    if count == 1 or extractor.sees_pixels:  # STNet spreads its own work, and is too large to load many times.
        yield from ((file, _run(extractor, task, file)) for file in files)
        return

    with closing(Workers(extractor.settings, count)) as workers:
        wide = copy.copy(extractor)
        wide.reader, wide.pages_ahead = cast(PageReader, WorkersReader(workers)), count + 1

        def run(file: File, in_worker: bool) -> tuple[File, list[Any]]:
            if count_pages(file.data) >= LONG:
                return file, _run(wide, task, file)
            if not in_worker:
                return file, _run(extractor, task, file)
            try:
                return file, workers.call(_run, task, file)
            except DocumentError as error:
                return file, _run(extractor, task, replace(file, error=error))

        spent = 0.0
        while len(first) < MANY_FILES and spent < PATIENCE and (file := next(files, None)):
            start = time.monotonic()
            done = run(file, in_worker=False)
            spent += time.monotonic() - start
            yield done
        last = list(islice(files, 2))
        if len(last) < 2:
            yield from (run(file, in_worker=False) for file in last)
        else:
            # More threads than workers would race for them, and the file that is due next could lose again and again.
            rest = chain(last, files)
            yield from ahead(lambda file: run(file, in_worker=True), rest, QUEUED * count, workers.close, count)


def _run(extractor: Extractor, task: Task, file: File) -> list[Any]:
    return extractor.job(task).on(file)


def _listed(sources: Source | Iterable[Source], on_skip: Callable[[Skipped], None]) -> Iterator[Source]:
    """Folders, globs and prefixes give their files. A wrong name is refused before the first of them."""
    given: Any = [sources] if isinstance(sources, str | os.PathLike | bytes) or hasattr(sources, "read") else sources
    for are_names, group in groupby(given, lambda source: isinstance(source, str | os.PathLike)):
        if are_names:
            yield from storage.documents(list(map(os.fspath, group)), lambda *skipped: on_skip(Skipped(*skipped)))
        else:
            yield from group


def _files(sources: Iterable[Source], on_skip: Callable[[Skipped], None]) -> Iterator[File]:
    for source in sources:
        for file in files_in(source):
            if isinstance(file, Skipped):
                on_skip(file)
            else:
                yield file
