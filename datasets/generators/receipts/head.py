"""Who sold, and the details of the transaction."""

from seetell.datasets.generators.commerce import make_company, make_person
from seetell.datasets.generators.receipts.printer import ReceiptPrinter
from seetell.datasets.generators.receipts.roll import Align, Cell
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.typefaces import Kind, choose_face

LOGO_KINDS: list[Kind] = ["display", "display", "sans", "serif"]


def _logo(printer: ReceiptPrinter, name: str) -> None:
    rng, roll = printer.rng, printer.roll
    style = Style(
        choose_face(rng, rng.choice(LOGO_KINDS), printer.maybe(0.15)), roll.style.size * rng.uniform(1.4, 2.8)
    )
    if printer.maybe(0.1):
        roll.banner(printer.text(name), style)
    else:
        roll.paragraph(printer.text(name), "centre", style)
    roll.feed(rng.uniform(0, 0.7))


def address_block(printer: ReceiptPrinter) -> str:
    """The address as one value, on the lines that a till would give it."""
    lines = printer.vendor.address
    draw = printer.rng.random()
    if draw < 0.14:
        lines = [printer.rng.choice([", ", ", ", " ", " - "]).join(line.rstrip(",") for line in lines)]
    elif draw < 0.2 and printer.market.country != "MY":
        lines = [printer.rng.choice(lines)]
    elif draw < 0.23:
        lines = [*lines, printer.market.country_name]
    return printer.tag("\n".join(lines), "vendor_address")


def _broken(printer: ReceiptPrinter, name: str) -> str:
    """Large print, or a narrow field in the till's settings, breaks a name at any space."""
    words = name.split(" ")
    if len(words) < 2 or not printer.maybe(0.035 * len(words)):
        return name
    at = printer.rng.randrange(1, len(words))
    return " ".join(words[:at]) + "\n" + " ".join(words[at:])


def _print_name(printer: ReceiptPrinter, align: Align) -> bool:
    """The sign, the company, or both. Returns whether the company's number is still to be printed."""
    legal, logo = printer.usually("legal_name"), printer.maybe(0.27)
    both = legal and (logo or printer.usually("sign"))
    if both and printer.market.country == "MY":
        # Here a shop goes by its registered company, which need not share the name over its door.
        printer.name_tagged = False
    if logo or both:
        sign = printer.say("<name>" if printer.name_tagged else "<brand>" if logo else "<brand>|<outlet>")
        if logo:
            _logo(printer, sign)
        else:
            printer.show(sign, align, printer.roll.emphasis() if printer.maybe(0.6) else None)
        if printer.maybe(0.25):
            printer.print_phrase("<slogan>|<slogan>|<outlet>", "centre")
    registration = printer.usually("registration")
    if both or not logo or printer.maybe(0.25):
        name = printer.tag(_broken(printer, printer.vendor.legal_name if legal else printer.vendor.name), "vendor_name")
        line = printer.say("{||||||<owner>}<name>" if both else "<name>" if legal else "<name_line>", name=name)
        if registration and printer.maybe(0.3):
            line, registration = line + printer.say("<after_name>"), False
        printer.show(line, align, printer.roll.emphasis() if not both and printer.maybe(0.4) else None)
    return registration


def print_vendor(printer: ReceiptPrinter) -> None:
    rng, roll = printer.rng, printer.roll
    align: Align = "centre" if printer.maybe(0.88) else "left"
    if printer.maybe(0.14):
        printer.print_phrase("<opening>", "centre")
        roll.divide()
    if printer.maybe(0.12):
        roll.picture("emblem")
    before = ["<registration>"] * _print_name(printer, align) + ["<branch>|<branch>|<outlet>"] * printer.maybe(0.17)
    before += ["<slogan>"] * printer.maybe(0.06) + ["<web>|<stamp>|<phone_line>"] * printer.maybe(0.04)
    after = ["<phone_line>"] * printer.maybe(0.78) + ["<web>|<web>|<email>|Email~<email>"] * printer.maybe(0.17)
    if printer.usually("tax_id"):
        rng.choice([before, after, after, after]).append("<tax_id_line>")
    if printer.maybe(0.12) and before:
        after.append(before.pop(0))
    if printer.maybe(0.25):
        rng.shuffle(after)
    after += ["<after_address>|<after_address>|<outlet>"] * printer.maybe(0.2)
    address = address_block(printer) if printer.maybe(0.93) else ""
    if address and "<phone_line>" in after and printer.maybe(0.05):
        after.remove("<phone_line>")
        address += printer.say(" <phone_line>").replace("\t", " ")
    elif address and printer.maybe(0.03):
        address = printer.say("<c.vendor_address>~") + address
    for block in [*map(printer.say, before), address, *map(printer.say, after)]:
        printer.show(block, align)


def print_title(printer: ReceiptPrinter) -> None:
    title = printer.say("<refund_title>" if printer.purchase.refund else "<title>")
    if len(title) < 13 and printer.maybe(0.05):
        title = " ".join(title.upper())
    if printer.maybe(0.04):
        printer.roll.banner(printer.text(title), printer.roll.style)
    else:
        printer.print_phrase("{^|^|^|!|!|}<decorated>", words=title)


def print_customer(printer: ReceiptPrinter) -> None:
    business = not printer.food and printer.maybe(0.5)
    party = (make_company if business else make_person)(printer.rng, printer.market)
    block = printer.say("<c.customer_name>{~|~|:\n}" + "|" * business) + printer.tag(party.legal_name, "customer_name")
    if printer.maybe(0.6):
        block += "\n" + printer.tag("\n".join(party.address), "customer_address")
    if printer.maybe(0.3):
        caption = printer.tag(party.tax_id_caption, "caption.customer_tax_id")
        block += f"\n{caption}~{printer.tag(party.tax_id, 'customer_tax_id')}" if business else f"\n{party.phone}"
    printer.show(block)


def choose_details(printer: ReceiptPrinter) -> tuple[list[str], list[str]]:
    """The transaction's details for the top of the receipt and for its foot."""
    rng = printer.rng
    captioned = printer.usually("captioned")
    top: list[str] = []
    foot: list[str] = []

    draw = rng.random()
    for where in [top] if draw < 0.63 else [foot] if draw < 0.86 else [top, foot] if draw < 0.97 else []:
        where += printer.say("<captioned_stamp>" if captioned and printer.maybe(0.85) else "<stamp>").split("\n")
    numbered, firm = printer.maybe(0.85), printer.maybe(0.85 if captioned else 0.4)
    if not numbered and not captioned and (stamp := foot or top) and printer.maybe(0.6):
        # With no caption, a lettered, zero-filled counter in the till's journal line is the receipt's number.
        stamp[-1] += printer.say("<journal>") + printer.tag(printer.say("<counter>"), "document_number")
    if numbered:
        caption = printer.caption(printer.say("<c_document_number>" if firm else "<loose_number>"), "document_number")
        mark = "{| |~}" if printer.text(caption)[-1][0].endswith("#") else "{~|~|~|~|~| #|# | }"
        where = top if printer.maybe(0.8) else foot
        where.insert(rng.choice([0, 0, len(where)]), caption + printer.say(mark + "<number>"))
    kinds = ["<served>", "<table>", "<guests>"] if printer.food and printer.maybe(0.7) else ["<cashier>", "<register>"]
    kinds += ["<other_detail>", "<other_detail>"] + ["<queue>"] * (numbered and firm and printer.food)
    kinds += ["<c.customer_number>~<customer_number>"] * printer.maybe(0.08)
    for kind in kinds:
        if printer.maybe(0.3 if kind == "<other_detail>" else 0.65):
            where = top if printer.maybe(0.85) else foot
            where.insert(rng.randint(0, len(where)) if printer.maybe(0.4) else len(where), printer.say(kind))
    return top, foot


def print_details(printer: ReceiptPrinter, details: list[str]) -> None:
    """One to a row, in two columns, or run together."""
    rng, roll = printer.rng, printer.roll
    manner = rng.choice(["list", "list", "aligned", "ends", "ends", "ends", "columns", "run", "centred"])
    texts = [printer.text(detail.replace("\t", "  ")) for detail in details]
    stop = max((roll.measure(printer.text(d.partition("~")[0])) for d in details if "~" in d), default=0) + roll.pitch
    index, colon, flush = 0, rng.choice([": ", ": ", ":", ""]), printer.maybe(0.25)
    while index < len(details):
        detail, taken = details[index], 1
        if manner in ("ends", "columns", "run") and "\t" not in detail:
            most = 2 if manner == "columns" else rng.choice([2, 2, 3])
            while taken < most and index + taken < len(details):
                if sum(roll.measure(text) + 2 * roll.pitch for text in texts[index : index + taken + 1]) > roll.width:
                    break
                taken += 1
        group = details[index : index + taken]
        if manner == "aligned" and detail.count("~") == 1 and "\t" not in detail:
            caption, _, value = detail.partition("~")
            rest = Cell(printer.text(value), roll.width, "right") if flush else Cell(printer.text(colon + value), stop)
            roll.row([Cell(printer.text(caption)), rest])
        elif manner == "columns" and taken == 2:
            roll.row([Cell(texts[index]), Cell(texts[index + 1], roll.width * 0.55)])
        else:
            joint = rng.choice([" ", "  ", "   ", ", "]) if manner == "run" else "\t"
            printer.show(joint.join(group), "centre" if manner == "centred" else "left")
        index += taken
