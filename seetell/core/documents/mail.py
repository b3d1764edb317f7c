"""The documents in a mail: its attachments, or else its body."""

import base64
import codecs
import email.errors
import email.policy
import html
import mimetypes
import re
from collections.abc import Iterator
from email.message import EmailMessage
from functools import lru_cache
from typing import Any, NamedTuple, NoReturn, cast

from seetell.core.documents.entry import Entry
from seetell.core.documents.formats import NO_DOCUMENT, is_document_name, sniff
from seetell.core.documents.html import count_amounts, laid_out_pages
from seetell.core.documents.loading import load_pages
from seetell.core.documents.page import FETCH_AGAIN, Page
from seetell.core.errors import DocumentError

# Python's parser keeps going on most faults, but odd headers and endless nesting still raise these.
MAIL_ERRORS = (email.errors.MessageError, ValueError, LookupError, AttributeError, TypeError, RecursionError)
MAX_MAIL_BYTES, MAX_BOUNDARIES = 200_000_000, 5_000  # the parser needs several times a mail's size
MAILBOX_SEPARATOR = re.compile(rb"^From \S+ [^\n]{0,40}\d\d:\d\d[^\n]*\n(?=[\w-]+:)", re.MULTILINE)
DECORATION = "It is a logo, an icon or an illustration."
NO_AMOUNT = "It is the mail's text, and prints no amount."
COVER_NOTE = "It is the cover note of the mail's attachments."
DAMAGED = f"The mail is truncated or damaged. {FETCH_AGAIN}"


@lru_cache(maxsize=256)
def _header(name: str, value: str) -> Any:
    """Python parses a header anew at each use, in a time that grows with the square of its length."""
    return email.policy.default.header_factory(name, value[:2048])


POLICY = email.policy.default.clone(header_factory=_header, refold_source="none")


class _Attachment(NamedTuple):
    name: str
    data: bytes
    is_embedded: bool  # whether it is a picture that the body shows


def mail_entries(data: bytes) -> list[Entry]:
    if len(data) > MAX_MAIL_BYTES or data.count(b"\n--") > MAX_BOUNDARIES:
        message = f"The mail has more than {MAX_MAIL_BYTES:,} bytes or {MAX_BOUNDARIES:,} parts."
        raise DocumentError("too_many_bytes", f"{message} Save its attachments.")
    if data.startswith(b"From ") and len(mails := MAILBOX_SEPARATOR.split(data)[1:]) > 1:
        return [Entry.of(f"mail {number}.eml", mail) for number, mail in enumerate(mails, 1)]
    try:
        parsed = email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8), policy=POLICY)
        return _entries(cast(EmailMessage, parsed))
    except MAIL_ERRORS as error:
        raise DocumentError("damaged", DAMAGED) from error


def _entries(message: EmailMessage) -> list[Entry]:
    if message.get_content_type() == "multipart/encrypted" or message.get_param("smime-type") == "enveloped-data":
        raise DocumentError("password", "The mail is encrypted. Open it in a mail program and save its attachments.")
    parts = list(_parts(message))
    body = "".join(_as_html(part) for part in parts if _is_body(part))
    page = codecs.BOM_UTF8 + b"<html>" + body.encode(errors="replace")  # the mark overrules any <meta charset>
    amounts, entries, documents = _amounts_in_body(page), [], []
    for attachment in (_attachment(part, body) for part in parts if not _is_body(part)):
        is_decoration = _is_decoration(attachment, is_in_receipt=amounts > 1)
        entries.append(Entry.of(attachment.name, attachment.data, DECORATION if is_decoration else None))
        if not is_decoration and not (attachment.is_embedded and amounts > 1):
            documents.append(attachment)
    if body.strip():
        # A cover note often repeats its invoice's total, so a body counts only if no attachment can be the bill.
        reason = NO_AMOUNT if not amounts else COVER_NOTE if any(map(_may_be_a_bill, documents)) else None
        entries.append(Entry.of("body", page, reason))
    if any(isinstance(defect, email.errors.CloseBoundaryNotFoundDefect) for defect in message.defects):
        entries.append(Entry("missing end", 0, _refuse_cut_mail))
    return entries


def _refuse_cut_mail() -> NoReturn:
    raise DocumentError("damaged", DAMAGED)


def _parts(part: EmailMessage) -> Iterator[EmailMessage]:
    """The parts that a mail program shows or offers. Of alternative bodies that is the last, which is the richest."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    branches = [list(_parts(cast(EmailMessage, child))) for child in part.iter_parts()]
    shown = next((branch for branch in reversed(branches) if any(map(_is_body, branch))), None)
    for branch in branches:
        is_alternative = part.get_content_subtype() == "alternative" and branch is not shown
        yield from (leaf for leaf in branch if not (is_alternative and _is_body(leaf)))


def _is_body(part: EmailMessage) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and not (part.is_attachment() or part.get_filename())


def _payload(part: EmailMessage) -> bytes:
    if part.is_multipart():  # a forwarded mail, which the parser has opened
        mail = b"".join(inner.as_bytes() for inner in cast(list[EmailMessage], part.get_payload()))
        return base64.b64decode(mail) if str(part.get("Content-Transfer-Encoding")).lower() == "base64" else mail
    return cast(bytes, part.get_payload(decode=True) or b"")


def _as_html(part: EmailMessage) -> str:
    try:
        text = _payload(part).decode(part.get_content_charset("utf-8"), "replace")
    except LookupError:  # a charset such as "unknown-8bit" must not cost the attachments
        text = _payload(part).decode(errors="replace")
    return text if part.get_content_subtype() == "html" or not text.strip() else f"<pre>{html.escape(text)}</pre>"


def _attachment(part: EmailMessage, body: str) -> _Attachment:
    name = part.get_filename() or "attachment" + (mimetypes.guess_extension(part.get_content_type()) or "")
    content_id = str(part.get("Content-ID", "")).strip("<> ")
    is_embedded = f"cid:{content_id}" in body if content_id else not part.is_attachment()
    return _Attachment(name, _payload(part), is_embedded and part.get_content_maintype() == "image")


def _amounts_in_body(page: bytes) -> int:
    try:
        return count_amounts(laid_out_pages(page))
    except DocumentError:  # it is past a limit, and fails aloud if nothing is attached
        return 1


def _is_decoration(attachment: _Attachment, is_in_receipt: bool) -> bool:
    """Phones embed a receipt's photo just as a signature embeds its logo, so only size and shape tell them apart."""
    try:
        if sniff(attachment.data).kind != "image":
            return False
        page = next(load_pages(attachment.data))
    except DocumentError:
        return False
    width, height = page.width, page.height
    if not attachment.is_embedded:
        return height < 120 or max(width, height) < 200
    is_like_a_photo = height > 1.2 * width or width >= 1500  # and unlike a receipt's map or advertisement
    return height < 300 or width < 150 or width > 2.5 * height or (is_in_receipt and not is_like_a_photo)


def _may_be_a_bill(attachment: _Attachment) -> bool:
    """Shops attach their terms to a receipt. Those are known by having text of their own, and no amount in it."""
    try:
        return any(_is_pictured(page) or count_amounts([page]) for page in load_pages(attachment.data))
    except DocumentError as error:
        return error.code not in NO_DOCUMENT or is_document_name(attachment.name)


def _is_pictured(page: Page) -> bool:
    """Whether the page is a scan, or has more artwork than a letterhead."""
    return page.lines is None or any(bottom - top > page.height / 4 for (_, top, _, bottom), _ in page.patches)
