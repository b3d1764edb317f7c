"""Pages from HTML receipts and mail bodies. No script runs, and nothing that the page links to is fetched."""

import re
from collections.abc import Iterable, Iterator

from seetell.core.documents.html.boxes import parse
from seetell.core.documents.html.layout import lay_out
from seetell.core.documents.html.pages import paginate
from seetell.core.documents.page import Page
from seetell.core.errors import DocumentError

MAX_HTML_BYTES = 20_000_000
_SIGN = (
    r"[$£¥€₩₪₫₱₴₹₺₽฿円元원]|\b(?:Rp|Rs|Ft|Kč|kr|zł|JPY|KRW|HUF|CZK|IDR|INR|CLP|COP|VND|ISK|EUR|USD|GBP|CHF)(?![a-z])"
)
_NUMBER = r"(?<![\d.,])\d+(?:(?:[.,']\d{3})*(?:[.,]\d\d|[.,:]-)|(?:[.,]\d{3})+)(?![.,]?\d)"
MONEY = re.compile(rf"{_NUMBER}|(?:{_SIGN})\.? ?\d[\d.,]*|\d ?(?:{_SIGN})")
PASSWORD_FIELD = re.compile(rb"(?i)<input\s[^<>]*\btype\s*=\s*[\"']?password")


def laid_out_pages(data: bytes) -> list[Page]:
    if len(data) > MAX_HTML_BYTES:
        raise DocumentError("too_many_bytes", f"The web page has more than {MAX_HTML_BYTES:,} bytes. Print it to PDF.")
    return paginate(lay_out(parse(data)))


def html_pages(data: bytes) -> Iterator[Page]:
    """Refuses a page that cannot be a receipt, which most often is a login page saved in place of the document."""
    pages = laid_out_pages(data)
    if PASSWORD_FIELD.search(data) or not count_amounts(pages):
        message = "The file is a web page but no receipt, perhaps a login page. Download the document itself."
        raise DocumentError("web_page", message)
    return iter(pages)


def count_amounts(pages: Iterable[Page]) -> int:
    """The numbers that have cents or grouped thousands, or stand beside a currency, which may be in the next cell."""
    return len(MONEY.findall(" ".join(line.text for page in pages for line in page.lines or ())))
