"""PubTabNet (Zhong et al., 2020): a JSON line for each table, with HTML tokens and a box for each cell's text."""

import json
import re
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from seetell.core.geometry import rectangle
from seetell.datasets.tables.table import Cell, Stored, Table, open_image


def find_pubtabnet(folder: Path) -> Iterator[Stored]:
    """The training split."""
    for path in sorted(folder.glob("PubTabNet*.jsonl")):
        with path.open("rb") as file:
            offset = 0
            for line in file:
                # Parsing half a million lines for two fields would take minutes.
                name = re.search(rb'"filename":\s*"([^"]+)"', line)
                if name and re.search(rb'"split":\s*"train"', line):
                    yield Stored(Path(name[1].decode()).stem, partial(load_pubtabnet, str(path), offset))
                offset += len(line)


def load_pubtabnet(annotations: str | Path, offset: int = 0) -> Table:
    """The table whose line starts at that byte. A cell's text is one line, even where it wraps in print."""
    with open(annotations, "rb") as file:
        file.seek(offset)
        record = json.loads(file.readline())
    structure = "".join(record["html"]["structure"]["tokens"])
    headers = structure.partition("</thead>")[0].count("<tr>") if "</thead>" in structure else 0
    found = [(row, td) for row, tr in enumerate(structure.split("<tr>")[1:]) for td in re.findall("<td(.*?)>", tr)]
    cells, taken, column = list[Cell](), set[tuple[int, int]](), 0
    for (row, attributes), content in zip(found, record["html"]["cells"], strict=True):
        column = column if cells and cells[-1].row == row else 0
        while (row, column) in taken:
            column += 1
        spans = {name: int(span) for name, span in re.findall(r'(row|col)span="(\d{1,3})"', attributes)}
        # Characters come one a token, so a longer token in angle brackets is markup.
        text = " ".join("".join(t for t in content["tokens"] if not re.fullmatch(r"</?\w+>", t)).split())
        lines = ((rectangle(*content["bbox"]), text),) if text and "bbox" in content else ()
        cells.append(Cell(row, column, spans.get("row", 1), spans.get("col", 1), lines, row < headers))
        taken.update(cells[-1].places)
    root, name = Path(annotations).absolute().parent, Path(record["filename"]).name
    image = root / name if (root / name).exists() else root / record["split"] / name
    return Table(tuple(cells), partial(open_image, str(image)))
