"""What a PDF's objects say that pdfium does not tell, or tells only after it has spent the memory."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial

import pikepdf
from pikepdf import Array, Dictionary, Object, Stream

from seetell.core.documents.entry import Entry
from seetell.core.documents.page import MAX_BYTES, check_bytes
from seetell.core.documents.pdf.streams import QPDF_ERRORS, damaged, unpacked
from seetell.core.errors import DocumentError

# A page's limits count a form as often as it is drawn, since pdfium keeps a copy for each time.
MAX_OBJECTS = 200_000
MAX_CONTENT_BYTES = 50_000_000
MAX_FORM_DEPTH = 40
TEXT_BYTES = 20  # of text, which takes pdfium about as much memory as one object
PAINTING = re.compile(rb"(?<![\w/])(?:T[jJ]|Do|sh|BI|[qfFSsBb'\"])(?!\w)")
# An operator that uses a named resource, and the dictionary in which the name is found.
USE = re.compile(rb"/([^\s\0/<>\[\]()%]*+)(?:[\s\0\d.+-]|%[^\r\n]*+)*+(Do|gs|scn|SCN|Tf)?")
RESOURCES = {b"Do": "/XObject", b"gs": "/ExtGState", b"scn": "/Pattern", b"SCN": "/Pattern", b"Tf": "/Font"}


def from_header(data: bytes) -> bytes:
    """The file without what stands before its header, of which the libraries would skip only 1 kB."""
    return data[data.index(b"%PDF-") :]


def may_have_attachments(data: bytes) -> bool:
    """Spares most files a parse. Only an object stream can hide the name under which attachments are listed."""
    return b"/EmbeddedFile" in data or b"/ObjStm" in data


class Structure:
    """A PDF, opened as objects. It raises `DocumentError` alone."""

    def __init__(self, data: bytes) -> None:
        with _reading():
            self._pdf = _open(from_header(data))
        self._costs: dict[tuple[int, int], tuple[int, int]] = {}

    @property
    def is_portfolio(self) -> bool:
        with _reading():
            return "/Collection" in self._pdf.Root and len(self._pdf.attachments) > 0

    def attachments(self, limit: int = MAX_BYTES) -> list[Entry]:
        """The embedded files. One of more than `limit` bytes is cut just after it."""
        with _reading():
            files = self._pdf.attachments.items() if "/Names" in self._pdf.Root else ()
            return [Entry(file.filename or key, 0, partial(self._attachment, key, limit)) for key, file in files]

    def _attachment(self, key: str, limit: int) -> bytes:
        with _reading():
            data = unpacked(self._pdf.attachments[key].get_file().obj, limit)
        check_bytes(len(data))
        return data

    def user_unit(self, index: int) -> float:
        """How many points one unit of the page's coordinates is."""
        try:
            unit = float(self._pdf.pages[index].obj.get("/UserUnit", 1))
        except QPDF_ERRORS:
            return 1.0
        return unit if 0 < unit <= 75_000 else 1.0

    def check_page(self, index: int) -> None:
        """Refuse a page whose content is damaged, or draws more than the limits allow."""
        with _reading():
            page = self._pdf.pages[index].obj
            resources, content = page.get("/Resources"), bytearray()
            for stream in _streams(page.get("/Contents")):
                content += unpacked(stream, MAX_CONTENT_BYTES) + b"\n"
                _check_cost(0, len(content))
            appearances = [form for note in _values(page.get("/Annots")) for form in _streams(_at(note, "/AP", "/N"))]
            self._cost(bytes(content), resources, appearances, depth=0)

    def _cost(self, content: bytes, resources: Object | None, forms: list[Object], depth: int) -> tuple[int, int]:
        """The objects and bytes of some content and of further forms, with all that they draw in turn."""
        if depth > MAX_FORM_DEPTH:
            raise DocumentError("too_many_objects", f"A page nests its forms more than {MAX_FORM_DEPTH} deep.")
        _check_cost(0, len(content))
        if b"\0" * 64 in content and not re.search(rb"\bBI\b", content):  # only an inline picture holds binary data
            raise damaged("The PDF file's content")
        text_bytes = sum(len(text.rpartition(b"ET")[0]) for text in content.split(b"BT", MAX_OBJECTS)[1:])
        objects, size = PAINTING.subn(b"", content, MAX_OBJECTS + 1)[1] + text_bytes // TEXT_BYTES, len(content)
        _check_cost(objects, size)
        drawn = [(form, 1) for form in forms]
        for (name, operator), times in Counter(use.groups() for use in USE.finditer(content) if use[2]).items():
            resource = _at(resources, RESOURCES[operator], Object.parse(b"/" + name))
            drawn += [(form, times if operator == b"Do" else 1) for form in _forms(resource)]
        for form, times in drawn:
            if form.objgen not in self._costs:
                inner = form.get("/Resources", resources)
                self._costs[form.objgen] = self._cost(unpacked(form, MAX_CONTENT_BYTES), inner, [], depth + 1)
            form_objects, form_size = self._costs[form.objgen]
            objects, size = objects + times * form_objects, size + times * form_size
            _check_cost(objects, size)
        return objects, size


def portfolio_entries(data: bytes) -> list[Entry] | None:
    """A portfolio's files, or None for any other PDF. A portfolio's own page only asks for another viewer."""
    if not may_have_attachments(data):
        return None
    try:
        structure = Structure(data)
        return structure.attachments() if structure.is_portfolio else None
    except DocumentError:  # loading its pages names the cause better
        return None


def _open(data: bytes) -> pikepdf.Pdf:
    """Viewers rebuild a cross-reference table that leaves out objects. qpdf does so only if it finds no table."""
    try:
        return pikepdf.open(io.BytesIO(data))
    except pikepdf.PdfError:
        return pikepdf.open(io.BytesIO(data + b"\nstartxref\n0\n%%EOF\n"))


@contextmanager
def _reading() -> Iterator[None]:
    try:
        yield
    except QPDF_ERRORS as error:
        raise damaged("The PDF file") from error


def _check_cost(objects: int, size: int) -> None:
    if objects > MAX_OBJECTS or size > MAX_CONTENT_BYTES:
        message = f"A page draws more than {MAX_OBJECTS:,} objects, or takes over {MAX_CONTENT_BYTES:,} bytes to do so."
        raise DocumentError("too_many_objects", f"{message} Save it as a picture.")


def _at(start: Object | None, *keys: str | Object) -> Object | None:
    for key in keys:
        start = start.get(key) if isinstance(start, Dictionary | Stream) else None  # type: ignore[arg-type]
    return start


def _values(value: Object | None) -> list[Object]:
    return list(value) if isinstance(value, Array) else list(value.values()) if isinstance(value, Dictionary) else []


def _streams(value: Object | None) -> list[Object]:
    """A stream itself, or those in an array or a dictionary."""
    return [value] if isinstance(value, Stream) else [inner for inner in _values(value) if isinstance(inner, Stream)]


def _forms(resource: Object | None) -> list[Object]:
    """The content that using a resource draws: a form or a pattern itself, a soft mask, or a Type 3 font's glyphs."""
    if isinstance(resource, Stream):
        return [] if resource.get("/Subtype") == "/Image" else [resource]
    return _streams(_at(resource, "/SMask", "/G")) + _streams(_at(resource, "/CharProcs"))
