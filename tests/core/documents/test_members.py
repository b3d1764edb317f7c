import base64
import contextlib
import random
import struct

import pikepdf
import pytest
from reportlab.pdfgen.canvas import Canvas

from seetell.core.documents import Member, Skipped, count_pages, load_pages, member_bytes, members, unpack
from seetell.core.errors import DocumentError
from tests.core.documents.making import edited, mail, mutations, pdf, picture, rows, zipped

A, B, BILL = picture(), picture(shade=250), pdf(rows)
RECEIPT = "<h1>Alder Cabs</h1><table><tr><td>Fare<td>$10.00<tr><td>Total<td>$12.50</table>"
pytestmark = pytest.mark.filterwarnings("ignore:Duplicate name")


def found(file):
    """Each member's bytes, or its error's code."""
    return {m.part: m.error.code if m.error else m.data for m in unpack(bytes(file)) if isinstance(m, Member)}


def skipped(file):
    return [each.source for each in unpack(bytes(file)) if isinstance(each, Skipped)]


def portfolio(*files):
    def attach(document):
        document.Root.Collection = pikepdf.Dictionary()
        for name, content in files:
            document.attachments[name] = pikepdf.AttachedFileSpec(document, content, filename=name)

    return edited(pdf(lambda canvas: canvas.drawString(9, 9, "Open this in another viewer")), attach)


def test_a_plain_file_is_its_own_only_member():
    assert found(BILL) == {"": BILL} and found(b"notes") == {"": "unknown_format"}
    assert [count_pages(file) for file in (pdf(*[rows, Canvas.showPage] * 3), BILL[:99], A, b"")] == [3, 1, 1, 1]
    assert member_bytes(BILL, "") == member_bytes(BILL, "2") == BILL


def test_containers_nest_in_any_way():
    inner = mail(("märz.zip", zipped(("Q1/a.png", A), ("all.pdf", portfolio(("bill.pdf", BILL))))))
    outer = mail(("fwd.eml", inner), ("b.png", B))
    assert found(outer) == {"fwd.eml#märz.zip#Q1/a.png": A, "fwd.eml#märz.zip#all.pdf#bill.pdf": BILL, "b.png": B}
    assert skipped(outer) == ["fwd.eml#body", "body"]


def test_a_forwarded_mail_in_base64_and_a_mailbox_give_their_attachments():
    first, second = bytes(mail(("a.png", A))), bytes(mail(("b.png", B)))
    head = b"From: a@example.com\nContent-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n"
    assert list(found(head + base64.encodebytes(first)).values()) == [A]
    separator = b"From MAILER-DAEMON Tue Mar 19 09:14:10 2024\n"
    assert found(separator + first + separator + second) == {"mail 1.eml#a.png": A, "mail 2.eml#b.png": B}


@pytest.mark.parametrize("seed", range(15))
def test_every_member_gets_a_name_of_its_own_and_is_found_again_by_it(seed):
    rng, contents = random.Random(seed), []

    def container(depth):
        files = []
        for _ in range(rng.randint(1, 4)):
            name = rng.choice(["scan.png", "scan (2).png", "2", "a#b.png", "../up.png", "body", "Beleg März"])
            if depth and rng.random() < 0.4:
                files.append((name, container(depth - 1)))
            else:
                contents.append(A + bytes([len(contents)]))
                files.append((name, contents[-1]))
        return zipped(*files) if rng.random() < 0.5 else bytes(mail(*files))

    got = found(file := container(2))
    assert list(got.values()) == contents
    for part, content in got.items():
        assert not part.rpartition("#")[2].isdigit()
        assert member_bytes(file, part) == member_bytes(file, f"{part}#2") == content


def test_what_is_no_document_is_skipped_unless_its_name_says_that_it_is_one():
    junk = ["__MACOSX/._a.png", "Thumbs.db", "notes.txt", "index.html", "sums.xlsx"]
    contents = [A, A, b"call back", b"<html>Welcome", zipped(("sheet.xml", b""), ("[Content_Types].xml", b""))]
    file = zipped(*zip(junk, contents, strict=True), ("bill.pdf", b"<html>Sign in"), ("a.png", A))
    assert skipped(file) == junk and found(file) == {"bill.pdf": "web_page", "a.png": A}


def test_a_cover_note_and_its_logo_give_nothing_even_if_it_names_the_total():
    note = mail(("bill.pdf", BILL), html="<p>Your invoice for $17.74 is attached.", embedded=[picture(160, 48)])
    assert found(note) == {"bill.pdf": BILL} and len(skipped(note)) == 2
    assert found(mail(text="See you on Monday.")) == {}


def test_a_body_that_is_the_receipt_counts_beside_its_map_and_its_terms():
    terms = pdf(lambda canvas: canvas.drawString(40, 300, "You may cancel within 14 days."))
    assert list(found(mail(("terms.pdf", terms), html=RECEIPT, embedded=[picture(600, 500)]))) == ["terms.pdf", "body"]


def test_a_photo_that_a_phone_embeds_in_the_text_is_the_document():
    assert list(found(mail(html="<p>Lunch, 12.50", embedded=[A])).values()) == [A]


def test_a_plain_text_body_keeps_its_columns_and_its_charset():
    message = mail()
    message.set_content("Café crème      3,50 €\nTotal           3,50 €\n", charset="iso-8859-15")
    (page,) = load_pages(found(message)["body"])
    assert [line.text for line in page.lines] == ["Café crème", "3,50 €", "Total", "3,50 €"]


def test_a_bad_member_costs_no_other():
    file = bytearray(zipped(("a.png", A), ("b.png", B), ("c.png", A)))
    file[45] ^= 0xFF
    file[file.rindex(b"PK\x01\x02") + 8] |= 1  # the flag for encryption
    assert found(file) == {"a.png": "damaged", "b.png": B, "c.png": "password"}
    cut = found(bytes(mail(("a.png", A), ("b.png", B)))[:-400])
    assert (cut["a.png"], cut["missing end"]) == (A, "damaged")


def test_containers_past_a_limit_are_refused(monkeypatch):
    file = A
    for _ in range(members.MAX_NESTING + 1):
        file = zipped(("inner", file))
    assert list(found(file).values()) == ["too_deep"]
    monkeypatch.setattr(members, "MAX_MEMBERS", 5)
    three = zipped(*[("a.png", A)] * 3)
    assert found(zipped(("1.zip", three), ("2.zip", three)))["2.zip"] == "too_many_members"
    monkeypatch.setattr(members, "MAX_UNPACKED_BYTES", len(A) + 1)
    assert found(three) == {"": "too_many_bytes"}
    assert found(portfolio(("a.png", A), ("b.png", A), ("c.png", A)))["c.png"] == "too_many_bytes"


def test_a_member_that_understates_its_size_is_not_unpacked():
    file = bytearray(zipped(("a.png", bytes(10_000_000))))
    struct.pack_into("<I", file, file.rindex(b"PK\x01\x02") + 24, 100)
    assert found(file) == {"a.png": "damaged"}


@pytest.mark.parametrize(
    "file",
    [
        zipped(("a.png", picture(8, 8)), ("ü/r.html", RECEIPT)),
        bytes(mail(("fwd.eml", mail(html=RECEIPT, embedded=[picture(8, 8)])), ("ü.zip", zipped(("a", b"x"))))),
        portfolio(("a.png", picture(8, 8))),
        BILL,
    ],
    ids=["zip", "mail", "portfolio", "pdf"],
)
def test_a_mutated_file_gives_members_or_errors_and_nothing_else(file):
    for data in mutations(file, 60):
        everything = list(unpack(data))
        assert everything
        for member in everything:
            if isinstance(member, Member) and not member.error:
                with contextlib.suppress(DocumentError):
                    list(load_pages(member.data))
