"""Born-digital invoices, receipts and terms, to be put together into the files that hold several documents."""

import io

from reportlab.pdfgen.canvas import Canvas

TERMS = [
    ("Terms and conditions of sale", ""),
    *[("The goods remain our property until they have been paid for in full, and any claim must be", "")] * 2,
    *[("made in writing within fourteen days of delivery. These terms are governed by English law.", "")] * 6,
]
TAXI = [
    ("CITY CABS LEEDS", ""), ("4 Wharf Road, Leeds LS1 4BR", ""), ("RECEIPT", ""), ("Receipt no: 88213", ""),
    ("Date: 22/04/2025", "18:42"), ("", ""), ("Fare", "17.40"), ("Waiting time", "2.00"), ("TOTAL", "£19.40"),
    ("Paid by card", "19.40"), ("Thank you for riding with us", ""),
]  # fmt: skip


def invoice(number, day, *prices, mark=""):
    """Its rows, each with a text on the left and one on the right."""
    goods, net = ["Oak shelving", "Wall brackets", "Fitting", "Varnish"], sum(prices)
    return [
        ("Harlow Joinery Ltd", "INVOICE"), ("12 Mill Lane, Harlow CM20 2AB", mark), ("VAT no: GB 123 4567 82", ""),
        ("", ""), ("Bill to: Northgate Books Ltd", f"Invoice no: {number}"),
        ("7 Castle Street, York YO1 9RN", f"Date: {day} March 2025"), ("", ""), ("Description", "Amount"),
        *((name, f"{price:.2f}") for name, price in zip(goods, prices, strict=False)), ("", ""),
        ("Subtotal", f"{net:.2f}"), ("VAT 20%", f"{net * 0.2:.2f}"), ("Total", f"£{net * 1.2:.2f}"),
        ("Please pay within 30 days", ""),
    ]  # fmt: skip


def pdf(*pages):
    """Each page is a list of rows."""
    canvas = Canvas(file := io.BytesIO(), (595, 842), invariant=True)
    for rows in pages:
        for number, (left, right) in enumerate(rows):
            size = 15 if left.endswith(("Joinery Ltd", "LEEDS")) else 10
            canvas.setFont("Helvetica", size)
            canvas.drawString(60, 790 - 17 * number, left)
            canvas.drawRightString(480, 790 - 17 * number, right)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


FIRST, SECOND = invoice("HJ-20418", 19, 740, 170, 430), invoice("HJ-20463", 26, 55, 20)
