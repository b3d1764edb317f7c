"""Who sold, and the details of the transaction."""

from seetell.datasets.generators.commerce import make_company, make_person
from seetell.datasets.generators.receipts.roll import Align, Cell
from seetell.datasets.generators.receipts.till import Till
from seetell.datasets.rendering.render import Style
from seetell.datasets.rendering.typefaces import Kind, choose_face

LOGO_KINDS: list[Kind] = ["display", "display", "sans", "serif"]


def _logo(till: Till, name: str) -> None:
    rng, roll = till.rng, till.roll
    style = Style(choose_face(rng, rng.choice(LOGO_KINDS), till.chance(0.15)), roll.style.size * rng.uniform(1.4, 2.8))
    if till.chance(0.1):
        roll.banner(till.text(name), style)
    else:
        roll.paragraph(till.text(name), "centre", style)
    roll.feed(rng.uniform(0, 0.7))


def address_block(till: Till) -> str:
    """The address as one value, on the lines that a till would give it."""
    lines = till.vendor.address
    draw = till.rng.random()
    if draw < 0.14:
        lines = [till.rng.choice([", ", ", ", " ", " - "]).join(line.rstrip(",") for line in lines)]
    elif draw < 0.2 and till.market.country != "MY":
        lines = [till.rng.choice(lines)]
    elif draw < 0.23:
        lines = [*lines, till.market.country_name]
    return till.tag("\n".join(lines), "vendor_address")


def _broken(till: Till, name: str) -> str:
    """Large print, or a narrow field in the till's settings, breaks a name at any space."""
    words = name.split(" ")
    if len(words) < 2 or not till.chance(0.035 * len(words)):
        return name
    at = till.rng.randrange(1, len(words))
    return " ".join(words[:at]) + "\n" + " ".join(words[at:])


def _print_name(till: Till, align: Align) -> bool:
    """The sign, the company, or both. Returns whether the company's number is still to be printed."""
    legal, logo = till.usually("legal_name"), till.chance(0.27)
    both = legal and (logo or till.usually("sign"))
    if both and till.market.country == "MY":
        # Here a shop goes by its registered company, which need not share the name over its door.
        till.name_tagged = False
    if logo or both:
        sign = till.say("<name>" if till.name_tagged else "<brand>" if logo else "<brand>|<outlet>")
        if logo:
            _logo(till, sign)
        else:
            till.show(sign, align, till.roll.emphasis() if till.chance(0.6) else None)
        if till.chance(0.25):
            till.tell("<slogan>|<slogan>|<outlet>", "centre")
    registration = till.usually("registration")
    if both or not logo or till.chance(0.25):
        name = till.tag(_broken(till, till.vendor.legal_name if legal else till.vendor.name), "vendor_name")
        line = till.say("{||||||<owner>}<name>" if both else "<name>" if legal else "<name_line>", name=name)
        if registration and till.chance(0.3):
            line, registration = line + till.say("<after_name>"), False
        till.show(line, align, till.roll.emphasis() if not both and till.chance(0.4) else None)
    return registration


def print_vendor(till: Till) -> None:
    rng, roll = till.rng, till.roll
    align: Align = "centre" if till.chance(0.88) else "left"
    if till.chance(0.14):
        till.tell("<opening>", "centre")
        roll.divide()
    if till.chance(0.12):
        roll.picture("emblem")
    before = ["<registration>"] * _print_name(till, align) + ["<branch>|<branch>|<outlet>"] * till.chance(0.17)
    before += ["<slogan>"] * till.chance(0.06) + ["<web>|<stamp>|<phone_line>"] * till.chance(0.04)
    after = ["<phone_line>"] * till.chance(0.78) + ["<web>|<web>|<email>|Email~<email>"] * till.chance(0.17)
    if till.usually("tax_id"):
        rng.choice([before, after, after, after]).append("<tax_id_line>")
    if till.chance(0.12) and before:
        after.append(before.pop(0))
    if till.chance(0.25):
        rng.shuffle(after)
    after += ["<after_address>|<after_address>|<outlet>"] * till.chance(0.2)
    address = address_block(till) if till.chance(0.93) else ""
    if address and "<phone_line>" in after and till.chance(0.05):
        after.remove("<phone_line>")
        address += till.say(" <phone_line>").replace("\t", " ")
    elif address and till.chance(0.03):
        address = till.say("<c.vendor_address>~") + address
    for block in [*map(till.say, before), address, *map(till.say, after)]:
        till.show(block, align)


def print_title(till: Till) -> None:
    title = till.say("<refund_title>" if till.purchase.refund else "<title>")
    if len(title) < 13 and till.chance(0.05):
        title = " ".join(title.upper())
    if till.chance(0.04):
        till.roll.banner(till.text(title), till.roll.style)
    else:
        till.tell("{^|^|^|!|!|}<decorated>", words=title)


def print_customer(till: Till) -> None:
    business = not till.food and till.chance(0.5)
    party = (make_company if business else make_person)(till.rng, till.market)
    block = till.say("<c.customer_name>{~|~|:\n}" + "|" * business) + till.tag(party.legal_name, "customer_name")
    if till.chance(0.6):
        block += "\n" + till.tag("\n".join(party.address), "customer_address")
    if till.chance(0.3):
        caption = till.tag(party.tax_id_caption, "caption.customer_tax_id")
        block += f"\n{caption}~{till.tag(party.tax_id, 'customer_tax_id')}" if business else f"\n{party.phone}"
    till.show(block)


def choose_details(till: Till) -> tuple[list[str], list[str]]:
    """The transaction's details for the top of the receipt and for its foot."""
    rng = till.rng
    captioned = till.usually("captioned")
    top: list[str] = []
    foot: list[str] = []

    draw = rng.random()
    for where in [top] if draw < 0.63 else [foot] if draw < 0.86 else [top, foot] if draw < 0.97 else []:
        where += till.say("<captioned_stamp>" if captioned and till.chance(0.85) else "<stamp>").split("\n")
    numbered, firm = till.chance(0.85), till.chance(0.85 if captioned else 0.4)
    if not numbered and not captioned and (stamp := foot or top) and till.chance(0.6):
        # With no caption, a lettered, zero-filled counter in the till's journal line is the receipt's number.
        stamp[-1] += till.say("<journal>") + till.tag(till.say("<counter>"), "document_number")
    if numbered:
        caption = till.caption(till.say("<c_document_number>" if firm else "<loose_number>"), "document_number")
        mark = "{| |~}" if till.text(caption)[-1][0].endswith("#") else "{~|~|~|~|~| #|# | }"
        where = top if till.chance(0.8) else foot
        where.insert(rng.choice([0, 0, len(where)]), caption + till.say(mark + "<number>"))
    kinds = ["<served>", "<table>", "<guests>"] if till.food and till.chance(0.7) else ["<cashier>", "<register>"]
    kinds += ["<other_detail>", "<other_detail>"] + ["<queue>"] * (numbered and firm and till.food)
    kinds += ["<c.customer_number>~<customer_number>"] * till.chance(0.08)
    for kind in kinds:
        if till.chance(0.3 if kind == "<other_detail>" else 0.65):
            where = top if till.chance(0.85) else foot
            where.insert(rng.randint(0, len(where)) if till.chance(0.4) else len(where), till.say(kind))
    return top, foot


def print_details(till: Till, details: list[str]) -> None:
    """One to a row, in two columns, or run together."""
    rng, roll = till.rng, till.roll
    manner = rng.choice(["list", "list", "aligned", "ends", "ends", "ends", "columns", "run", "centred"])
    texts = [till.text(detail.replace("\t", "  ")) for detail in details]
    stop = max((roll.measure(till.text(d.partition("~")[0])) for d in details if "~" in d), default=0) + roll.pitch
    index, colon, flush = 0, rng.choice([": ", ": ", ":", ""]), till.chance(0.25)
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
            rest = Cell(till.text(value), roll.width, "right") if flush else Cell(till.text(colon + value), stop)
            roll.row([Cell(till.text(caption)), rest])
        elif manner == "columns" and taken == 2:
            roll.row([Cell(texts[index]), Cell(texts[index + 1], roll.width * 0.55)])
        else:
            joint = rng.choice([" ", "  ", "   ", ", "]) if manner == "run" else "\t"
            till.show(joint.join(group), "centre" if manner == "centred" else "left")
        index += taken
