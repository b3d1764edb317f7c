"""The documents in a mail: its attachments, or else its body."""

import codecs
import email.errors
import email.policy
import html
import mimetypes
from collections.abc import Iterator
from email.message import EmailMessage
from typing import NoReturn, cast

from seetell.core.documents.entry import Entry
from seetell.core.documents.formats import is_document_name, sniff
from seetell.core.documents.html import prints_money
from seetell.core.documents.loading import load_pages
from seetell.core.documents.page import FETCH_AGAIN
from seetell.core.errors import DocumentError

# Python's parser keeps going on most faults, but odd headers and endless nesting still raise these.
MAIL_ERRORS = (email.errors.MessageError, ValueError, LookupError, AttributeError, TypeError, RecursionError)
POLICY = email.policy.default.clone(refold_source="none")  # a forwarded mail keeps its headers as they came
DAMAGED = f"The mail is truncated or damaged. {FETCH_AGAIN}"


def mail_entries(data: bytes) -> list[Entry]:
    try:
        message = email.message_from_bytes(data.removeprefix(codecs.BOM_UTF8), policy=POLICY)
        return _entries(cast(EmailMessage, message))
    except MAIL_ERRORS as error:
        raise DocumentError("damaged", DAMAGED) from error


def _entries(message: EmailMessage) -> list[Entry]:
    if message.get_content_type() == "multipart/encrypted" or message.get_param("smime-type") == "enveloped-data":
        raise DocumentError("password", "The mail is encrypted. Open it in a mail program and save its attachments.")
    parts = list(_parts(message))
    body = "".join(_as_html(part) for part in parts if _is_body(part))
    entries = [_attachment(part, body) for part in parts if not _is_body(part)]
    if body.strip():
        page = codecs.BOM_UTF8 + b"<html>" + body.encode(errors="replace")  # the mark overrules any <meta charset>
        entries.append(Entry.of("body", page, _why_body_is_skipped(page, entries)))
    if isinstance(next(iter(message.defects[-1:]), None), email.errors.CloseBoundaryNotFoundDefect):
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
        return b"".join(inner.as_bytes() for inner in cast(list[EmailMessage], part.get_payload()))
    return cast(bytes, part.get_payload(decode=True) or b"")


def _as_html(part: EmailMessage) -> str:
    try:
        text = _payload(part).decode(part.get_content_charset("utf-8"), "replace")
    except LookupError:  # a charset such as "unknown-8bit" must not cost the attachments
        text = _payload(part).decode(errors="replace")
    return text if part.get_content_subtype() == "html" or not text.strip() else f"<pre>{html.escape(text)}</pre>"


def _attachment(part: EmailMessage, body: str) -> Entry:
    name = part.get_filename() or "attachment" + (mimetypes.guess_extension(part.get_content_type()) or "")
    data, content_id = _payload(part), str(part.get("Content-ID", "")).strip("<> ")
    is_embedded = f"cid:{content_id}" in body if content_id else not part.is_attachment()
    return Entry.of(name, data, "It is a logo or an icon." if _is_decoration(data, is_embedded) else None)


def _is_decoration(data: bytes, is_embedded: bool) -> bool:
    """Phones embed a receipt's photo just as a signature embeds its logo, so only size and shape tell them apart."""
    try:
        if sniff(data).kind != "image":
            return False
        page = next(load_pages(data))
    except DocumentError:
        return False
    if is_embedded:
        return page.height < 300 or page.width < 150 or page.width > 2.5 * page.height
    return page.height < 120 or max(page.width, page.height) < 200


def _why_body_is_skipped(page: bytes, attachments: list[Entry]) -> str | None:
    """A cover note often repeats its invoice's total, so a body counts only if no attachment can be the bill."""
    try:
        load_pages(page)
    except DocumentError as error:
        if error.code == "web_page":
            return "It is the mail's text, and prints no amount."
    if any(_may_be_a_bill(entry) for entry in attachments if not entry.skip_reason):
        return "It is the cover note of the mail's attachments."
    return None


def _may_be_a_bill(attachment: Entry) -> bool:
    """Shops attach their terms to a receipt. Those are known by having text of their own, and no amount in it."""
    data = attachment.read()
    try:
        sniff(data)
    except DocumentError:
        return is_document_name(attachment.name)
    try:
        return any(page.lines is None or prints_money(page.lines) for page in load_pages(data))
    except DocumentError as error:
        return error.code != "web_page"
