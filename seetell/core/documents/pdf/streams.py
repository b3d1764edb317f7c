"""The bytes of a PDF stream, unpacked within a limit and checked for damage."""

import warnings
import zlib
from collections import Counter

import pikepdf

from seetell.core.documents.page import FETCH_AGAIN
from seetell.core.errors import DocumentError

# A missing or mistyped object surfaces as one of Python's own errors.
QPDF_ERRORS = (
    pikepdf.PdfError,
    pikepdf.PasswordError,
    RuntimeError,
    ValueError,
    TypeError,
    LookupError,
    AttributeError,
)
MAX_LZW_BYTES = 300_000  # qpdf cannot unpack within a limit, and LZW may grow more than a thousandfold
_OPERATORS = """b B b* B* BDC BMC BT BX c cm CS cs d d0 d1 Do DP EMC ET EX f F f* G g gs h i j J K k l m M MP n q Q
re RG rg ri s S SC sc SCN scn sh T* Tc Td TD Tf Tj TJ TL Tm Tr Ts Tw Tz v w W W* y ' " """
OPERATORS = {*_OPERATORS.split(), "INLINE IMAGE"}


def damaged(what: str) -> DocumentError:
    return DocumentError("damaged", f"{what} is damaged, so a part of it would be missing. {FETCH_AGAIN}")


def unpacked(stream: pikepdf.Object, limit: int) -> bytes:
    """At most a little over `limit` bytes, by which the caller knows a stream that is too long.

    Viewers, pdfium and qpdf all keep what comes before a fault in a compressed stream. zlib itself tells of the fault.
    """
    filters = stream.get("/Filter", pikepdf.Array())
    names = list(filters) if isinstance(filters, pikepdf.Array) else [filters]
    data = stream.read_raw_bytes()
    for name in names:
        if name in ("/FlateDecode", "/Fl"):
            data = _inflated(data, limit)
        elif name != "/Crypt":
            data = _decoded_by_qpdf(data, name)
        if len(data) > limit:
            return data
    return stream.read_bytes() if "/Predictor" in repr(stream.get("/DecodeParms")) else data


def _inflated(data: bytes, limit: int) -> bytes:
    inflater = zlib.decompressobj(-zlib.MAX_WBITS)  # without the header and the checksum, which is compared below
    try:
        inflated = inflater.decompress(data[2:], limit + 1)
    except zlib.error as error:
        raise damaged("The PDF file's content") from error
    is_intact = inflater.unused_data[:4] == zlib.adler32(inflated).to_bytes(4)
    # Some programs write a wrong checksum or none, so their content is judged by its syntax.
    if len(inflated) <= limit and not is_intact and not _is_well_formed(inflated):
        raise damaged("The PDF file's content")
    return inflated


def _is_well_formed(content: bytes) -> bool:
    """Whether it holds only known operators, and closes each text that it opens."""
    with pikepdf.new() as scratch, warnings.catch_warnings(record=True) as complaints:
        warnings.simplefilter("always")
        used = Counter(str(step.operator) for step in pikepdf.parse_content_stream(scratch.make_stream(content)))
        return not complaints and not scratch.get_warnings() and set(used) <= OPERATORS and used["BT"] == used["ET"]


def _decoded_by_qpdf(data: bytes, name: pikepdf.Object) -> bytes:
    if name in ("/LZWDecode", "/LZW", "/RunLengthDecode", "/RL") and len(data) > MAX_LZW_BYTES:
        raise DocumentError(
            "too_many_bytes", "The PDF file has too long a stream in an old compression. Print it to a new PDF."
        )
    with pikepdf.new() as scratch:
        return scratch.make_stream(data, Filter=name).read_bytes(pikepdf.StreamDecodeLevel.specialized)
