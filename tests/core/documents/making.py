"""Small documents, mails and zips for the tests of each format."""

import io
import random
import zipfile
from email.message import EmailMessage

import pikepdf
from PIL import Image
from reportlab.pdfgen.canvas import Canvas

ROWS = ["Wood glue 6.49", "Sandpaper 11.25", "Total 17.74"]


def pdf(*steps, **options):
    canvas = Canvas(io.BytesIO(), pagesize=(300, 400), **options)
    for step in steps:
        step(canvas)
    return canvas.getpdfdata()


def rows(canvas, mode=0, lines=ROWS):
    text = canvas.beginText(40, 300)
    text.setTextRenderMode(mode)
    text.textLines(lines)
    canvas.drawText(text)


def edited(data, change):
    """The PDF after `change` has had its objects."""
    with pikepdf.open(io.BytesIO(data)) as document:
        change(document)
        document.save(file := io.BytesIO(), stream_decode_level=pikepdf.StreamDecodeLevel.none)
    return file.getvalue()


def saved(image, kind, **options):
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def picture(width=400, height=700, shade=255):
    return saved(Image.new("L", (width, height), shade), "PNG")


def zipped(*members):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members:
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def mail(*attached, text="Please find it attached.", html=None, embedded=()):
    message = EmailMessage()
    message["From"], message["Subject"] = "billing@example.com", "Für Sie"
    message.set_content(text)
    if html:
        message.add_alternative(html + "".join(f'<img src="cid:{n}">' for n in range(len(embedded))), subtype="html")
        for number, content in enumerate(embedded):
            message.get_payload()[1].add_related(content, "image", "png", cid=f"<{number}>")
    for name, content in attached:
        kind = {"maintype": "application", "subtype": "octet-stream"} if isinstance(content, bytes) else {}
        message.add_attachment(content, filename=name, **kind)
    for number, part in enumerate(message.walk()):
        if part.get_content_maintype() == "multipart" and not part.get_boundary():
            part.set_boundary(f"part-{number}-{sum(1 for _ in message.walk())}")
    return message


def mutations(data, count):
    """Seeded copies of a file, each cut, or with a stretch overwritten, dropped or repeated."""
    rng = random.Random(0)
    for _ in range(count):
        start = rng.randrange(len(data))
        end = start + rng.choice([1, 2, 8, 60])
        middle = rng.choice([rng.randbytes(end - start), bytes(end - start), b"", 3 * data[start:end], None])
        yield data[:start] if middle is None else data[:start] + middle + data[end:]
