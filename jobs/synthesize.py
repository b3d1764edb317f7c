"""ray job submit -- python jobs/synthesize.py receipts --count 10000 --out s3://sets/receipts"""

import functools
import io
import json
import pkgutil
import random
import tempfile
from collections.abc import Callable
from dataclasses import asdict, replace
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from seetell.command import run
from seetell.core import storage
from seetell.core.errors import UsageError
from seetell.datasets.augmentation.pictures import take_picture
from seetell.datasets.labels import write_labelled
from seetell.datasets.rendering.sheet import Generated
from seetell.jobs import cluster, manifest

BLOCK = 50  # items between two records of progress
Files = dict[str, bytes]  # by relative path


class Order(NamedTuple):
    kind: str
    seed: int
    worn: float
    novels: str | None

    def rng(self, index: int) -> random.Random:
        """Apart from the streams that training draws, so that a written set is unseen."""
        return random.Random(f"synthesize/{self.kind}/{self.seed}/{index}")


def _documents(generator: str, order: Order, index: int) -> Files:
    rng = order.rng(index)
    return _labelled(pkgutil.resolve_name(f"seetell.datasets.generators.{generator}")(rng), rng, order, index)


def _prose(order: Order, index: int) -> Files:
    from seetell.datasets.generators import prose, text_lines

    words = text_lines.novel_words(order.novels) if order.novels else " ".join(text_lines.document_lines()).split()
    rng = order.rng(index)
    return _labelled(prose.generate_prose(rng, words), rng, order, index)


def _labelled(generated: Generated, rng: random.Random, order: Order, index: int) -> Files:
    """A picture, and its words and labels in that picture's pixels."""
    picture = take_picture(rng, generated, None if rng.random() < order.worn else "clean")
    name = f"{index:07}{picture.suffix}"
    with tempfile.TemporaryDirectory() as scratch:
        labels = Path(scratch, f"{index:07}.jsonl")
        write_labelled(labels, [replace(picture.document, facts=picture.document.facts | {"image": name})])
        return {name: picture.data, labels.name: labels.read_bytes()}


def _table(order: Order, index: int) -> Files:
    from seetell.datasets.tables import generate_table

    table, picture = generate_table(order.rng(index)), io.BytesIO()
    table.image().save(picture, "PNG", compress_level=3)
    record = {"format": 1, "html": table.html(), "cells": list(map(asdict, table.cells))}
    return {f"{index:07}.png": picture.getvalue(), f"{index:07}.json": json.dumps(record).encode()}


def _haur(order: Order, index: int) -> Files:
    from seetell.datasets.haur import synthesize_one

    return synthesize_one(order.kind, index, order.seed, str(order.novels))


KINDS: dict[str, Callable[[Order, int], Files]] = {
    "receipts": functools.partial(_documents, "receipts:generate_receipt"),
    "invoices": functools.partial(_documents, "invoices:generate_invoice"),
    "documents": functools.partial(_documents, "documents:generate_document"),
    "prose": _prose,
    "tables": _table,
    "haur5": _haur,
    "haur5-hard": _haur,
    "haur5-short": _haur,
}


def _write(block: dict[str, Any], order: Order, count: int, destination: str) -> dict[str, list[int]]:
    """Make and store in one task, so that no picture crosses the cluster."""
    written = 0
    for number in block["id"].tolist():
        indices = range(number * BLOCK, min(count, (number + 1) * BLOCK))
        if not storage.find(done := f"{destination}/.done/{indices.start}-{indices.stop}"):
            for index in indices:
                for name, data in KINDS[order.kind](order, index).items():
                    storage.write(f"{destination}/{name}", data)
            storage.write(done, b"")
            written += len(indices)
    return {"written": [written]}


def synthesize(
    kind: Annotated[str, typer.Argument(help=", ".join(KINDS))],
    out: Annotated[str, typer.Option(help="A folder or an s3:// prefix.")],
    count: Annotated[int, typer.Option(min=1)] = 100,
    seed: int = 0,
    worn: Annotated[float, typer.Option(min=0, max=1, help="The share of documents that are scans or photos.")] = 0.7,
    novels: Annotated[str | None, typer.Option(help="A folder of .txt files, for prose and HAUR-5.")] = None,
) -> None:
    """Write a generated set with its labels. Run it again to finish it, or with a larger count to extend it."""
    if kind not in KINDS:
        raise UsageError(f"There is no kind {kind!r}. Choose from: {', '.join(KINDS)}.")
    texts = sorted(Path(cluster.absolute(novels)).glob("*.txt")) if novels else []
    if not texts and (novels or kind.startswith("haur5")):
        raise UsageError("--novels must name a local folder that holds .txt files.")
    order = Order(kind, seed, worn, novels and cluster.absolute(novels))
    KINDS[kind](order, 0)  # a missing extra, typeface or novel is named here, and not in a worker's traceback
    cluster.connect()
    destination = cluster.lasting(out)
    if texts:
        cluster.check_shared(str(texts[0].parent), str(texts[0]))
    manifest.claim(destination, ".set.json", order._asdict() | {"novels": [text.name for text in texts]})

    import ray.data

    blocks = -(-count // BLOCK)
    task = functools.partial(_write, order=order, count=count, destination=destination)
    numbers = cluster.on_cpu_nodes(ray.data.range(blocks, override_num_blocks=blocks))
    tallies = numbers.map_batches(task, batch_size=None)
    written = sum(row["written"] for row in tallies.iter_rows())
    print(json.dumps({"out": destination, "count": count, "written": int(written)}))


if __name__ == "__main__":
    run(synthesize)
