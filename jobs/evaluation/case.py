"""One labelled document, and the judgements that several sets share."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from seetell.core.errors import UsageError
from seetell.core.geometry import bounds
from seetell.core.result import Extraction, Reading, Value
from seetell.extractor import Extractor
from seetell.jobs.evaluation.matching import Printed, bare, coincide, spells
from seetell.jobs.evaluation.tally import Tally


@dataclass
class Case:
    file: Path

    def lines(self) -> list[Printed]:
        """The transcript."""
        raise UsageError("This set has no transcripts, so --reading cannot score it.")

    def judge(self, result: Extraction, tally: Tally) -> None:
        raise NotImplementedError

    def extraction(self, extractor: Extractor, tally: Tally) -> None:
        tally.saw(result := extractor.extract(self.file))
        self.judge(result, tally)

    def reading(self, extractor: Extractor, tally: Tally) -> None:
        judge_reading(self.lines(), extractor.read(self.file), tally)


def judge_reading(transcript: Sequence[Printed], result: Reading, tally: Tally) -> None:
    tally.saw(result)
    judge_lines(transcript, [Printed(line.text, bounds(line.polygon), line.page) for line in result.lines], tally)


def judge_lines(transcript: Sequence[Printed], found: Sequence[Printed], tally: Tally) -> None:
    """A labelled line is read if the lines found at its place spell it, taken from left to right."""
    found = sorted(found, key=lambda line: line.box)
    for line in transcript:
        if bare(line.text):
            there = " ".join(each.text for each in found if coincide(each, line))
            tally.score("lines_read", spells(there, line.text), f"{there!r}, not {line.text!r}")


def judge_column(
    figure: str, cells: Sequence[Value | None], key: Callable[[Value], str], labelled: Sequence[str], tally: Tally
) -> None:
    """One column of the items or the tax lines, in any order."""
    found, left = [cell for cell in cells if cell], Counter(labelled)
    tally.match_all(figure, [key(cell) for cell in found], labelled)
    for cell in sorted(found, key=lambda cell: -cell.confidence):
        tally.stated("cells", cell, left[key(cell)] > 0)
        left[key(cell)] -= 1
