"""seetell's whole extraction beside open OCR engines that only read: one core, one run, the same images.

python benchmarks/speed.py RECEIPTS
python benchmarks/speed.py sroie/test --sroie      also how many of the labelled lines each engine reads

Each engine runs if it is installed: `pip install rapidocr openvino`, the `paddle` extra, Debian's tesseract-ocr.
RapidOCR and paddleocr both run PP-OCRv6 small, from the rapidocr wheel.
"""

import json
import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any

import typer
from measuring import apart, cpu_name, peak_megabytes
from paddle_folder import paddle_folder

from seetell.command import run
from seetell.core.errors import UsageError

Lines = list[tuple[str, Any]]  # each one's text, and points that bound it
Engine = Callable[[Path], Lines]
IMAGES = {".jpg", ".jpeg", ".png"}


def seetell_extract(_: Path) -> Engine:
    from seetell import Extractor

    extractor = Extractor()

    def extract(file: Path) -> Lines:
        if error := extractor.extract(file).error:
            raise UsageError(f"{file} cannot be timed: {error.message}")
        return []

    return extract


def seetell_read(_: Path) -> Engine:
    return _reading("reader")


def paddleocr(models: Path) -> Engine:
    """The library as `--reader paddleocr` sets it up."""
    return _reading(str(models))


def _reading(reader: str) -> Engine:
    from seetell import Extractor

    extractor = Extractor(reader=reader)
    return lambda file: [(line.text, line.polygon) for line in extractor.read(file).lines]


def rapidocr_openvino(_: Path) -> Engine:
    """Set for speed: a small detector input, no padding to a batch, and no orientation model."""
    from rapidocr import EngineType, RapidOCR

    options: dict[str, Any] = {
        "Global.log_level": "error",
        "Global.use_cls": False,
        "Det.limit_type": "max",
        "Det.limit_side_len": 960,
        "Rec.rec_batch_num": 1,
        "EngineConfig.openvino.inference_num_threads": 1,
    }
    for stage in "Det", "Cls", "Rec":
        options[f"{stage}.engine_type"] = EngineType.OPENVINO
    ocr = RapidOCR(params=options)

    def read(file: Path) -> Lines:
        found = ocr(str(file))
        return list(zip(found.txts, found.boxes.tolist(), strict=True)) if found.txts else []

    return read


def tesseract(_: Path) -> Engine:
    """The command, so each image pays for its start."""

    def read(file: Path) -> Lines:
        table = subprocess.run(["tesseract", file, "-", "tsv"], capture_output=True, encoding="utf-8", check=True)
        words, corners = defaultdict(list), defaultdict(list)
        for row in table.stdout.splitlines()[1:]:
            _, _, block, paragraph, line, _, left, top, width, height, _, text = row.split("\t")
            if text.strip():
                x, y = int(left), int(top)
                words[block, paragraph, line].append(text)
                corners[block, paragraph, line] += [(x, y), (x + int(width), y + int(height))]
        return [(" ".join(words[line]), corners[line]) for line in words]

    return read


def installed() -> dict[Callable[[Path], Engine], bool]:
    rapid = bool(find_spec("rapidocr"))
    return {
        seetell_extract: True,
        seetell_read: True,
        rapidocr_openvino: rapid and bool(find_spec("openvino")),
        paddleocr: rapid and bool(find_spec("paddleocr")),
        tesseract: bool(shutil.which("tesseract")),
    }


def clocked(load: Callable[[Path], Engine], models: Path, files: list[Path]) -> tuple[dict[str, float], list[Lines]]:
    """`first_s` covers imports, loading and the first image. `ms` and `cpu_ms` are means over the other images."""
    start = time.perf_counter()
    engine = load(models)
    lines = [engine(files[0])]
    warm, used = time.perf_counter(), sum(os.times()[:4])
    lines += map(engine, files[1:])
    each = 1000 / (len(files) - 1)
    wall, cpu = (time.perf_counter() - warm) * each, (sum(os.times()[:4]) - used) * each
    peak = max(peak_megabytes(resource.getrusage(who)) for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return {"first_s": round(warm - start, 2), "ms": round(wall, 1), "cpu_ms": round(cpu, 1), "peak_mb": peak}, lines


def lines_read(receipts: list[Any], readings: list[Lines]) -> float:
    from seetell.core.geometry import bounds
    from seetell.jobs.evaluation.case import judge_lines
    from seetell.jobs.evaluation.matching import Printed
    from seetell.jobs.evaluation.tally import Tally

    tally = Tally()
    for receipt, lines in zip(receipts, readings, strict=True):
        transcript = [Printed(text, bounds(polygon)) for polygon, text in receipt.lines]
        judge_lines(transcript, [Printed(text, bounds(points)) for text, points in lines], tally)
    return tally.figures()["lines_read"]


def speed(
    folder: Annotated[Path, typer.Argument(exists=True, file_okay=False, help="JPEG or PNG images of documents.")],
    count: Annotated[int, typer.Option(min=2, help="How many, spread evenly over the folder.")] = 60,
    sroie: Annotated[bool, typer.Option("--sroie", help="The folder is a SROIE split: score the reading.")] = False,
) -> None:
    """Print one JSON object. An engine's `ratio` is its time for an image over that of seetell's extraction."""
    from seetell.datasets.public.sroie import load_sroie

    receipts = {receipt.image: receipt for receipt in load_sroie(folder)} if sroie else {}
    files = list(receipts) or sorted(file for file in folder.rglob("*") if file.suffix.lower() in IMAGES)
    if len(files) < 2:
        raise UsageError(f"{folder} needs at least two JPEG or PNG images.")
    count = min(count, len(files))
    files = [files[index * len(files) // count] for index in range(count)]
    os.environ.update(OMP_NUM_THREADS="1", OMP_THREAD_LIMIT="1", OPENBLAS_NUM_THREADS="1")
    if sys.platform == "linux":
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[-1:])
    engines, readings, present = {}, {}, installed()
    with tempfile.TemporaryDirectory() as models:
        if present[paddleocr]:
            apart(paddle_folder, Path(models))  # a child's peak memory starts at its parent's
        for load in filter(present.get, present):
            print(f"Timing {load.__name__}", file=sys.stderr)
            figures, readings[load.__name__] = apart(clocked, load, Path(models), files)
            engines[load.__name__] = figures
            figures["ratio"] = round(figures["ms"] / engines["seetell_extract"]["ms"], 1)
    for name in list(engines)[1:] if sroie else []:  # the first gives fields, not lines
        engines[name]["lines_read"] = lines_read([receipts[file] for file in files], readings[name])
    absent = [load.__name__ for load in present if not present[load]]
    print(json.dumps({"cpu": cpu_name(), "images": count, "engines": engines, "not_installed": absent}, indent=2))


if __name__ == "__main__":
    run(speed)
