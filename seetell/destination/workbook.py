"""Tables as an Excel workbook, streamed straight into its zip.

The libraries for this either hold all cells in memory or leave each sheet in the system's temporary folder, where a
killed export's results would stay.
"""

import datetime
import itertools
import re
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import IO, Any
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

from seetell.destination.tables import Table

SHEET_ROWS, CELL_CHARACTERS = 1_048_576, 32_767  # Excel's limits
EPOCH = datetime.date(1899, 12, 30)
FIRST_DAY = datetime.date(1900, 3, 1)  # Excel's count of days is wrong before it
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
WIDE = ("source", "name", "address", "description", "reasons", "reason")

DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'
SCHEMAS = "http://schemas.openxmlformats.org"
MAIN, RELATIONSHIPS = f"{SCHEMAS}/spreadsheetml/2006/main", f"{SCHEMAS}/officeDocument/2006/relationships"
AMOUNT_STYLE, DATE_STYLE, TEXT_STYLE = 1, 2, 3  # places in `cellXfs`; text stays text when a person edits it
STYLES = f"""<styleSheet xmlns="{MAIN}">
<numFmts><numFmt numFmtId="164" formatCode="#,##0.00####"/><numFmt numFmtId="165" formatCode="yyyy-mm-dd"/></numFmts>
<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>
<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>
<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs>
<cellXfs><xf xfId="0"/><xf numFmtId="164" xfId="0" applyNumberFormat="1"/>
<xf numFmtId="165" xfId="0" applyNumberFormat="1"/><xf numFmtId="49" xfId="0" applyNumberFormat="1"/></cellXfs>
<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>"""
FROZEN_HEADINGS = '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/>'


def write_workbook(tables: Mapping[str, Table], file: IO[bytes]) -> None:
    """A table that fills its sheet goes on in another."""
    with ZipFile(file, "w", ZIP_DEFLATED) as book:
        titles: list[str] = []
        for title, table in tables.items():
            lines = iter(table.lines)
            for number in itertools.count(1):
                first = list(itertools.islice(lines, 1))
                if number > 1 and not first:
                    break
                titles.append(title if number == 1 else f"{title} {number}")
                with book.open(f"xl/worksheets/sheet{len(titles)}.xml", "w") as sheet:
                    _write_sheet(sheet, table.headings, itertools.chain(first, itertools.islice(lines, SHEET_ROWS - 2)))
        for name, text in _package(titles).items():
            book.writestr(name, DECLARATION + text)


def _write_sheet(sheet: IO[bytes], headings: Sequence[str], lines: Iterable[Sequence[Any]]) -> None:
    from openpyxl.utils import get_column_letter

    letters = [get_column_letter(number) for number in range(1, len(headings) + 1)]
    widths = (36 if heading.endswith(WIDE) else max(12, len(heading) + 2) for heading in headings)
    columns = "".join(
        f'<col min="{n}" max="{n}" width="{width}" customWidth="1"/>' for n, width in enumerate(widths, 1)
    )
    view = f'<sheetViews><sheetView workbookViewId="0">{FROZEN_HEADINGS}</sheetView></sheetViews>'
    sheet.write(f'{DECLARATION}<worksheet xmlns="{MAIN}">{view}<cols>{columns}</cols><sheetData>'.encode())
    for number, line in enumerate(itertools.chain([headings], lines), 1):
        cells = (
            f'<c r="{x}{number}" {_cell(value)}</c>'
            for x, value in zip(letters, line, strict=True)
            if value is not None
        )
        sheet.write(f'<row r="{number}">{"".join(cells)}</row>'.encode())
    sheet.write(b"</sheetData></worksheet>")


def _cell(value: Any) -> str:
    """The rest of a cell's start tag, and its content. Text is stored as text, so none of it can be a formula."""
    if isinstance(value, bool):
        return f't="b"><v>{value:d}</v>'
    if isinstance(value, Decimal):
        return f's="{AMOUNT_STYLE}"><v>{value.normalize():f}</v>'
    if isinstance(value, int | float):
        return f"><v>{value}</v>"
    if isinstance(value, datetime.date) and value >= FIRST_DAY:
        return f's="{DATE_STYLE}"><v>{(value - EPOCH).days}</v>'
    text = escape(NOT_IN_XML.sub(" ", str(value))[:CELL_CHARACTERS])
    return f's="{TEXT_STYLE}" t="inlineStr"><is><t xml:space="preserve">{text}</t></is>'


def _package(titles: list[str]) -> dict[str, str]:
    """The files that tie the sheets together."""

    def relationships(targets: dict[str, str]) -> str:
        each = (
            f'<Relationship Id="rId{number}" Type="{RELATIONSHIPS}/{kind}" Target="{target}"/>'
            for number, (target, kind) in enumerate(targets.items(), 1)
        )
        return f'<Relationships xmlns="{SCHEMAS}/package/2006/relationships">{"".join(each)}</Relationships>'

    kinds = {f"worksheets/sheet{n}.xml": "worksheet" for n in range(1, len(titles) + 1)} | {"styles.xml": "styles"}
    content_types = "".join(
        f'<Override PartName="/xl/{name}" '
        f'ContentType="application/vnd.openxmlformats-officedocument.spreadsheetml.{kind}+xml"/>'
        for name, kind in (kinds | {"workbook.xml": "sheet.main"}).items()
    )
    sheets = "".join(f'<sheet name="{title}" sheetId="{n}" r:id="rId{n}"/>' for n, title in enumerate(titles, 1))
    return {
        "[Content_Types].xml": f'<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" '
        f'ContentType="application/vnd.openxmlformats-package.relationships+xml"/>{content_types}</Types>',
        "_rels/.rels": relationships({"xl/workbook.xml": "officeDocument"}),
        "xl/_rels/workbook.xml.rels": relationships(kinds),
        "xl/workbook.xml": f'<workbook xmlns="{MAIN}" xmlns:r="{RELATIONSHIPS}"><bookViews><workbookView/></bookViews>'
        f"<sheets>{sheets}</sheets></workbook>",
        "xl/styles.xml": STYLES,
    }
