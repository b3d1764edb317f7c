"""SROIE, CORD, CORD-r and DocVQA as pages with questions, for STNet's fine-tuning."""

import random
import re
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

from rapidfuzz import fuzz

from seetell.core.geometry import Polygon, bounds, cut
from seetell.datasets.augmentation.pictures import capture_sheet
from seetell.datasets.public import cord, cord_r, cord_r_pages, sroie
from seetell.datasets.public.docvqa import load_docvqa
from seetell.datasets.tables.table import open_image
from seetell.models.stnet.batches import Sample, Scene
from seetell.models.stnet.scenes import TextLine, moved, vqa_sample
from seetell.models.stnet.tasks import QUESTIONS, Mark, Piece, Prompt, flatten

ALIKE = 80  # of 100: how like its label a value's printed lines must be
MOST_LINES = 6  # in one value


class LabelledPage(NamedTuple):
    scene: Callable[[random.Random], Scene]  # opens or renders it
    held_out: bool
    lines: Sequence[TextLine] = ()  # the transcript, where the set has a whole one
    is_rendered: bool = False  # and so degraded already
    in_capitals: Path | None = None  # the image, if its labels are in capitals whatever is printed


def _stored(image: Path, samples: list[Sample]) -> Callable[[random.Random], Scene]:
    return lambda rng: Scene(open_image(str(image)), rng.sample(samples, len(samples)))


def _one_in_twenty(image: Path) -> bool:
    return zlib.crc32(image.name.encode()) % 20 == 0


def sroie_pages(place: str) -> Iterator[LabelledPage]:
    for receipt in sroie.load_sroie(place):
        samples: list[Sample] = [
            (Prompt(Mark.VQA, QUESTIONS[name]), printed_pieces(name, text, receipt.lines))
            for name, text in receipt.fields.items()
        ]
        if samples:
            # Asterisks stand for what the labellers could not read.
            lines = [(polygon, text) for polygon, text in receipt.lines if text.strip("* ")]
            yield LabelledPage(_stored(receipt.image, samples), receipt.held_out, lines, in_capitals=receipt.image)


def printed_pieces(name: str, text: str, lines: list[TextLine]) -> list[Piece]:
    """A field's label, with a <see> for each line that it is printed on, as in pre-training.

    SROIE does not link its fields to its lines, so they are matched by text.
    """
    if name in ("date", "total"):
        return [Piece(Mark.SEE, text, _place_of_figure(name, text, lines))]

    def likeness(run: list[TextLine]) -> float:
        return fuzz.ratio(_unspaced("".join(line for _, line in run)), _unspaced(text))

    runs = (lines[at : at + count] for at in range(len(lines)) for count in range(1, MOST_LINES + 1))
    best = max(runs, key=likeness, default=[])
    if likeness(best) < ALIKE:  # the line may have more on it, such as a company's number
        best = [line for line in lines if len(line[1]) > len(text) and fuzz.partial_ratio(text, line[1]) >= 90][:1]
    if not best:
        return [Piece(Mark.SEE, text)]
    words = text.split()
    ends = [0, *accumulate(map(len, words))]
    breaks = accumulate(len(_unspaced(line)) for _, line in best[:-1])
    cuts = [0, *(min(range(len(ends)), key=lambda word: abs(ends[word] - at)) for at in breaks), len(words)]
    parts = [" ".join(words[start:end]) for start, end in pairwise(cuts)]
    return [Piece(Mark.SEE, part, _place_in(part, *line)) for part, line in zip(parts, best, strict=True) if part]


def _place_in(text: str, polygon: Polygon, line: str) -> Polygon:
    found = fuzz.partial_ratio_alignment(text, line) if len(line) > len(text) + 3 else None
    return cut(polygon, found.dest_start / len(line), found.dest_end / len(line)) if found else polygon


def _unspaced(text: str) -> str:
    return text.replace(" ", "")


def _place_of_figure(name: str, text: str, lines: list[TextLine]) -> Polygon | None:
    """The last printing that stands beside the field's caption, or else the first."""
    pattern = re.compile(rf"(?<![\d.,]){re.escape(text)}(?!\d)")
    places = [cut(p, m.start() / len(line), m.end() / len(line)) for p, line in lines if (m := pattern.search(line))]
    captions = [bounds(polygon) for polygon, line in lines if name.upper() in line]
    beside = [p for p in places if any(top < (p[0][1] + p[2][1]) / 2 < bottom for _, top, _, bottom in captions)]
    return beside[-1] if beside else places[0] if places else None


def cord_pages(place: str) -> Iterator[LabelledPage]:
    for receipt in cord.load_cord(place):
        samples = [_parse_sample(receipt.parse, receipt.entities)]
        yield LabelledPage(_stored(receipt.image, samples), _one_in_twenty(receipt.image))


def rendered_cord_pages(place: str) -> Iterator[LabelledPage]:
    """CORD-r has no images, so each receipt is printed anew, in another typeface, whenever it is drawn."""

    def rendered(transcript: cord_r.Transcript, rng: random.Random) -> Scene:
        sheet, parse, entities = cord_r_pages.render(rng, transcript)
        image, transform = capture_sheet(rng, sheet, "photo")
        return moved(Scene(image, [_parse_sample(parse, entities)]), image, transform)

    for split in "train", "val":
        for transcript in cord_r.load_transcripts(Path(place, f"{split}.jsonl.gz")):
            if transcript.entities:
                yield LabelledPage(partial(rendered, transcript), split == "val", is_rendered=True)


def _parse_sample(parse: dict[str, Any], entities: list[cord.Entity]) -> Sample:
    polygons = defaultdict(list)
    for entity in sorted(entities, key=lambda entity: entity.polygon[0][1]):
        polygons[entity.category, entity.text].append(entity.polygon)
    # Equal values under one key, such as two items' prices, take their places from the top down.
    pieces = flatten(parse, lambda *key: polygons[key].pop(0) if polygons[key] else None)
    return Prompt(Mark.VQA, QUESTIONS["parse"]), list(pieces)


def docvqa_pages(place: str) -> Iterator[LabelledPage]:
    for image, questions in groupby((q for q in load_docvqa(place) if q.answers), lambda question: question.image):
        samples = [vqa_sample(question.question, question.answers[0]) for question in questions]
        yield LabelledPage(_stored(image, samples), _one_in_twenty(image))


class LabelledSet(NamedTuple):
    pages: Callable[[str], Iterator[LabelledPage]]
    teaches: tuple[str, ...]  # keys of QUESTIONS
    epochs: int  # the paper's


SETS = {
    "sroie": LabelledSet(sroie_pages, tuple(sroie.FIELD_NAMES.values()), 250),
    "cord": LabelledSet(cord_pages, ("parse",), 250),
    "cord-r": LabelledSet(rendered_cord_pages, ("parse",), 250),
    "docvqa": LabelledSet(docvqa_pages, (), 300),
}
