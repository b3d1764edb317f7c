"""The one table of file formats. Sniffing, the listing of folders and the review page's file picker all follow it."""

import re
from typing import Literal, NamedTuple

from seetell.core.documents.page import FETCH_AGAIN
from seetell.core.errors import DocumentError

HEAD_BYTES = 16_384  # the start of a file that is enough to know its format
Kind = Literal["image", "pdf", "html", "einvoice", "mail", "zip"]


class Format(NamedTuple):
    name: str
    kind: Kind
    suffixes: tuple[str, ...]
    signature: bytes  # a regular expression that matches at the file's start
    decoder: str = ""  # an image's Pillow class, as "module.Class"


_HEADERS = rb"(?:[\w-]+:[^\n]*\n(?:[ \t][^\n]*\n)*+)"
# A mail opens with headers, of which one names the sender. A PDF that was saved with its headers is no mail.
_MAIL = rb"(?:\xef\xbb\xbf)?(?:From [^\n]*\n)?(?!%s++\s*%%PDF-)%s*?(?i:from|received|mime-version):" % (2 * (_HEADERS,))
# Markup is known by its first tag, which may follow a byte-order mark, declarations and comments.
_FIRST_TAG = rb"[^<]{0,1024}(?:<\?[^>]*>\s*|<!--(?>.*?-->)\s*|<!DOCTYPE (?!html|HTML)[^>\[]*(?:\[[^\]]*\])?>\s*)*+<"
_EINVOICE_ROOTS = rb"Invoice|CreditNote|CrossIndustryInvoice|CrossIndustryDocument|StandardBusinessDocument"
_EINVOICE = _FIRST_TAG + rb"(?:[\w.-]+:)?(?:%s)[\s>]" % _EINVOICE_ROOTS
_HTML = (
    _FIRST_TAG + rb"(?i:!doctype html|html|head|title|body|meta|link|script|style|table|center|div|pre|p|h[1-3])[\s>]"
)

# The first format that matches wins, so those whose signature may stand anywhere in the head come last.
FORMATS = (
    Format("JPEG", "image", (".jpg", ".jpeg", ".jfif"), rb"\xff\xd8\xff", "PIL.JpegImagePlugin.JpegImageFile"),
    Format("PNG", "image", (".png",), rb"\x89PNG", "PIL.PngImagePlugin.PngImageFile"),
    Format("WebP", "image", (".webp",), rb"RIFF....WEBP", "PIL.WebPImagePlugin.WebPImageFile"),
    Format("TIFF", "image", (".tif", ".tiff"), rb"II[*+]\x00|MM\x00[*+]", "PIL.TiffImagePlugin.TiffImageFile"),
    Format("GIF", "image", (".gif",), rb"GIF8[79]a", "PIL.GifImagePlugin.GifImageFile"),
    Format("BMP", "image", (".bmp",), rb"BM.{12}[\x0c-\x7c]\0\0\0", "PIL.BmpImagePlugin.BmpImageFile"),
    Format("AVIF", "image", (".avif",), rb"....ftyp(?:....){0,6}avi[fs]", "PIL.AvifImagePlugin.AvifImageFile"),
    Format("HEIC", "image", (".heic", ".heif"), rb"....ftyp(?:he[iv][cxms]|m[is]f1)", "pi_heif.HeifImageFile"),
    Format(
        "JPEG 2000",
        "image",
        (".jp2", ".j2k", ".jpx"),
        rb"\0\0\0\x0cjP  |\xff\x4f\xff\x51",
        "PIL.Jpeg2KImagePlugin.Jpeg2KImageFile",
    ),
    Format("zip", "zip", (".zip",), rb"PK\x03\x04|PK\x05\x06"),
    Format("mail", "mail", (".eml",), _MAIL),
    Format("XML e-invoice", "einvoice", (".xml",), _EINVOICE),
    Format("PDF", "pdf", (".pdf",), rb".{0,8192}?%PDF-\d"),  # download scripts often leave headers before it
    Format("HTML", "html", (".html", ".htm"), _HTML),
)
SUFFIXES = tuple(suffix for format in FORMATS for suffix in format.suffixes)
# Other files share the suffixes of markup, so only its content tells whether such a file is a document.
DOCUMENT_SUFFIXES = tuple(s for format in FORMATS if format.kind not in ("html", "einvoice") for s in format.suffixes)

# The older Office files, and the zip archives whose first member is part of a newer one.
_OFFICE = rb"\xd0\xcf\x11\xe0|PK\x03\x04.{26}(?:\[Content_Types\]|(?:_rels|docProps|word|xl|ppt)/|mimetypeapplication/vnd\.oasis)"  # noqa: E501
# A hidden file, or one that an operating system leaves beside the user's files.
HIDDEN = re.compile(r"(^|/)(\.(?!\.?/)|__MACOSX/|(?i:thumbs\.db|desktop\.ini)$)")
NO_DOCUMENT = ("empty", "unknown_format", "office_file", "web_page")  # the errors for which a file may be skipped
OFFICE_FILE = "The file is an Office document or an Outlook message. Export it as PDF, or save the message as .eml."


def sniff(data: bytes) -> Format:
    """The format of a file, of which the first `HEAD_BYTES` suffice. Raises `DocumentError` if seetell reads none."""
    head = data[:HEAD_BYTES]
    if not head:
        raise DocumentError("empty", f"The file is empty. {FETCH_AGAIN}")
    if re.match(_OFFICE, head, re.DOTALL):
        raise DocumentError("office_file", OFFICE_FILE)
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):  # markup that was saved as UTF-16
        head = head.decode("utf-16", "replace").encode()
    for format in FORMATS:
        if re.match(format.signature, head, re.DOTALL):
            return format
    names = ", ".join(format.name for format in FORMATS)
    raise DocumentError("unknown_format", f"The file's format is none of those that seetell reads: {names}.")


def is_document_name(name: str) -> bool:
    """Whether a file of this name is meant as a document, so that it fails, and is not skipped, if it is none."""
    return name.lower().endswith(DOCUMENT_SUFFIXES)
