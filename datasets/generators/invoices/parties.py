"""The ways in which a vendor and a customer are printed."""

from dataclasses import replace

import numpy as np
from PIL import Image

from seetell.datasets.generators.commerce import Party, expand, make_company
from seetell.datasets.generators.commerce.parties import local_text
from seetell.datasets.generators.invoices.blocks import (
    BOXED,
    Align,
    Block,
    CellStyle,
    Text,
    joined,
    picture,
    rule,
    spread,
    stack,
    text,
)
from seetell.datasets.generators.invoices.theme import Pair, Theme
from seetell.datasets.rendering.sheet import Tag
from seetell.datasets.rendering.typefaces import choose_face


def tiles(theme: Theme, count: int, side: float) -> Block:
    """A square of random tiles: an emblem if they are few, a QR code if they are many."""
    shades = np.frombuffer(theme.rng.randbytes(count * count), np.uint8).reshape(count, count)
    shades = np.where(shades > 127, 255, 0) if count > 8 else np.maximum(shades, shades[:, ::-1])
    return picture(Image.fromarray(shades.astype(np.uint8)), side, side)


def logo(theme: Theme, width: float, align: Align, named: bool = False) -> Block:
    """An emblem, the vendor's name in large type, or both. One that must be `named` has the name."""
    bill, rng = theme.bill, theme.rng
    side = rng.uniform(50, 110)
    emblem = tiles(theme, rng.randint(2, 5), side)
    if not named and bill.maybe(0.45):
        return emblem if bill.maybe(0.9) else theme.text([bill.pattern("lettering")], width, theme.large(1, 2), align)
    name = bill.vendor.legal_name if not bill.branded and bill.maybe(0.5) else bill.vendor.name
    style = replace(theme.large(1.3, 2.6), grey=rng.choice([0, 0, 50, 100]))
    if bill.maybe(0.4):
        style = replace(style, face=choose_face(rng, rng.choice(["display", "serif", "sans"])))
    name = rng.choice([name, name, name, name.upper(), name.upper(), name.lower()])
    marked = bill.maybe(0.3) and width > 400
    room = width - marked * (side + 15)
    lines = [text([(name, Tag("vendor_name"))], style, room, align, 1.15)]
    if bill.optional(0.25):
        lines.append(theme.text(bill.say("heading.slogan"), room, theme.small, align))
    words = stack(lines[::-1] if bill.maybe(0.25) else lines, align=align)
    if len(lines) > 1 and (span := lines[0].width + 2 * theme.size + lines[1].width) < room and bill.maybe(0.3):
        words = spread(lines, span)
    return spread([emblem, words], side + 15 + words.width) if marked else words


def tax_id(theme: Theme, side: str, apart: bool = False) -> Pair:
    """A number that stands `apart` from its owner's address says whose it is, or is the vendor's."""
    bill, name = theme.bill, f"{side}_tax_id"
    if apart and (side == "customer" or bill.maybe(0.4)):
        return theme.pair(name)
    if bill.maybe(0.65 if bill.habits == bill.market else 0.1):
        party = bill.vendor if side == "vendor" else bill.customer
        return Pair([(party.tax_id_caption, Tag(f"caption.{name}"))], bill.value(name))
    return theme.pair(name, key="caption.tax_id")


def contacts(theme: Theme, share: float = 1) -> list[Pair]:
    bill, bare = theme.bill, theme.bill.maybe(0.3)
    pairs = [theme.pair("vendor_phone", key="caption.phone")] if bill.optional(0.8 * share) else []
    if pairs and not bare and bill.optional(0.3):
        pairs.append(theme.untagged("caption.fax", [expand(theme.rng, bill.market.phone)]))
    pairs += [
        theme.untagged(f"caption.{key}", bill.value(key)) for key in ("email", "web") if bill.optional(0.5 * share)
    ]
    return [pair._replace(caption=[]) for pair in pairs] if bare else pairs


def registrations(theme: Theme, share: float = 1) -> list[Pair]:
    bill = theme.bill
    pairs = [tax_id(theme, "vendor")] if bill.maybe((0.25 if bill.market.country == "US" else 0.8) * share) else []
    if bill.optional((0.2 if bill.language == "en" else 0.5) * share):
        pairs.insert(theme.rng.randint(0, 1), theme.untagged("caption.registration", [bill.pattern("registration")]))
    return pairs


def run_in(theme: Theme, side: str, width: float) -> Block:
    """A party as one paragraph beside its caption: name, tax id, address and phone, parted by commas."""
    bill = theme.bill
    party = bill.vendor if side == "vendor" else bill.customer
    address: Text = [(", ".join(line.rstrip(",") for line in party.address), Tag(f"{side}_address"))]
    parts = [bill.value(f"{side}_name"), theme.as_line(tax_id(theme, side), ""), address]
    parts[2:2] = [
        theme.as_line(theme.untagged("caption.registration", [bill.pattern("registration")]), "")
    ] * bill.maybe(0.6)
    parts += [theme.as_line(theme.pair("vendor_phone", key="caption.phone"))] * (side == "vendor" and bill.maybe(0.6))
    caption = theme.text([*theme.caption(f"caption.{side}", f"{side}_name"), ":"], width * 0.17)
    return Block().put(caption, 0, 0).put(theme.text(joined(parts, ", "), width * 0.8, theme.label), width * 0.19, 0)


def addressee(theme: Theme, width: float) -> Block:
    """A customer with no caption, whose name is underlined and followed by a polite title, as in Japan."""
    bill = theme.bill
    name = theme.text(bill.say("caption.addressed"), width, theme.large(1, 1.5))
    address = theme.lines(bill.address(bill.customer, "customer_address") * bill.maybe(0.6), width)
    return stack([address, stack([name, rule(name.width, space=2)])][:: theme.rng.choice([1, -1])], theme.size / 3)


def sender(theme: Theme, width: float, alone: bool) -> Block:
    """The line over a window envelope's address. It is tiny, unless it `alone` names the vendor."""
    bill, mark = theme.bill, theme.rng.choice([" · ", " - ", " | ", ", ", ", ", " • "])
    address: Text = [(mark.join(bill.vendor.address[:3]), Tag("vendor_address"))]
    style = theme.body if alone and bill.maybe(0.6) else replace(theme.small, size=theme.rng.uniform(12, 15))
    line = text([*bill.value("vendor_name"), mark, *address], style, width)
    if bill.maybe(0.6):
        line.fills.append(((0, line.height, line.width, line.height + 1), 60))
    line.height += theme.size * 0.4
    return line


def _address(theme: Theme, party: Party, name: str | None) -> list[Text]:
    if theme.bill.maybe(0.15):
        return [[(", ".join(line.rstrip(",") for line in party.address), Tag(name) if name else None)]]
    return theme.bill.address(party, name)


def _is_tax_id(pair: Pair) -> bool:
    return any(not isinstance(piece, str) and piece[1] and piece[1].name.endswith("tax_id") for piece in pair.value)


class PartyBlocks:
    """The address blocks of one document, which share one style."""

    def __init__(self, theme: Theme) -> None:
        self.theme, self.bill = theme, theme.bill
        self.ruling = theme.rng.choices(["plain", "band", "frame", "rule", "beside"], [58, 9, 10, 8, 7])[0]
        if theme.bill.maybe(theme.bill.habits.party_forms):
            self.ruling = "form"
        self.name_style = theme.rng.choice([theme.body, theme.body, theme.bold, theme.large(1, 1.25)])
        self.caption_style = theme.rng.choice([theme.bold, theme.bold, theme.label, theme.small, theme.large(1, 1.3)])

    def _block(self, caption: Text, lines: list[Text], details: list[Pair], width: float, align: Align) -> Block:
        theme, ruling = self.theme, self.ruling if caption else "plain"
        width = min(width, 560)
        room = width - theme.size
        if ruling == "beside":
            label = theme.text([*caption, theme.colon], width * 0.3, theme.label)
            room -= label.width
        align = align if ruling == "plain" else "left"
        parts = [theme.text(lines[0], room, self.name_style, align), theme.lines(lines[1:], room, None, align)]
        body = stack([*parts, theme.lines([theme.as_line(pair) for pair in details], room, None, align)], align=align)
        if ruling == "beside":
            return spread([label, body], label.width + theme.size + body.width)
        label = theme.text([*caption, theme.colon] if caption else [], room, self.caption_style, align)
        if ruling in ("band", "rule"):
            band = CellStyle(theme.shade) if ruling == "band" else CellStyle(below=True)
            return stack([theme.framed(label, width, band), Block().put(body, theme.size / 2, 4)])
        whole = stack([label, body], theme.size * 0.2, align)
        return theme.framed(whole, width, BOXED) if ruling == "frame" else whole

    def _form(self, side: str, caption: Text, details: list[Pair], width: float) -> Block:
        """Name and address each after a caption of their own."""
        theme, bill = self.theme, self.bill
        address = _address(theme, bill.vendor if side == "vendor" else bill.customer, f"{side}_address")
        key = "caption.name" if caption else "caption.customer_name"
        pairs = [theme.pair(f"{side}_name", key=key), theme.pair(f"{side}_address", address[0], "caption.address")]
        pairs += [Pair([], line) for line in address[1:]]
        if headed := bill.maybe(0.3):  # the address and the contacts have headings on lines of their own
            pairs[1:2] = [Pair([], pairs[1].caption), Pair([], address[0])]
            pairs += [Pair([], theme.caption("heading.contact"))] * bool(details)
        first = [pair for pair in details if _is_tax_id(pair)] if bill.maybe(0.35) else []
        pairs = [*first, *pairs, *(pair for pair in details if pair not in first)]
        listed = headed or bill.maybe(0.4)
        body = theme.listed(pairs, width) if listed else theme.columns(pairs, width, ("left", "left"))
        return stack([theme.text(caption, width, self.caption_style), body])

    def vendor(self, width: float, align: Align, captioned: bool = False, large: bool = False) -> Block:
        theme, bill = self.theme, self.bill
        details = [*contacts(theme), *registrations(theme, 0.9 if captioned else 0.55)]
        caption = theme.caption("caption.vendor", "vendor_name") if captioned else []
        if captioned and self.ruling == "form":
            return self._form("vendor", caption, details, width)
        lines = _address(theme, bill.vendor, "vendor_address")
        if bill.vendor.legal_name != bill.vendor.name and bill.optional(0.08):
            lines.insert(0, bill.value("person"))
        if captioned or not large:
            return self._block(caption, [bill.value("letterhead"), *lines], details, width, align)
        name = theme.text(bill.value("letterhead"), width, theme.large(1.1, 2), align)
        slogan = theme.text(bill.say("heading.slogan") if bill.optional(0.15) else [], width, theme.small, align)
        style = theme.rng.choice([theme.body, theme.body, theme.small])
        run_on = bill.maybe(0.7 if align == "centre" else 0.12)
        rest = (theme.inline if run_on else theme.listed)(details, width, align, style)
        address = theme.lines([bill.value("vendor_address")] if run_on else lines, width, style, align)
        top = [slogan, name] if bill.maybe(0.3) else [name, slogan]
        return stack([*top, address, rest], theme.rng.choice([0, 0, theme.size / 3]), align)

    def customer(self, width: float, align: Align, captioned: bool) -> Block:
        theme, bill = self.theme, self.bill
        party, details = bill.customer, []
        if not bill.private and bill.maybe((0.08 if bill.market.country == "US" else 0.55) * (1 if captioned else 0.3)):
            details.append(tax_id(theme, "customer", apart=bill.maybe(0.15)))
            if bill.optional(0.25):
                details.insert(0, theme.untagged("caption.registration", [bill.pattern("registration")]))
        for key, value in ("phone", party.phone), ("email", party.email), ("other_number", bill.pattern("code")):
            if captioned and bill.optional(0.2):
                pair = theme.untagged(f"caption.{key}", [value])
                details.append(pair._replace(caption=[]) if key != "other_number" and bill.maybe(0.5) else pair)
        if captioned and bill.optional(0.1):
            details.append(theme.pair("customer_number"))
        caption = theme.caption("caption.customer", "customer_name") if captioned else []
        if captioned and self.ruling == "form":
            return self._form("customer", caption if bill.maybe(0.5) else [], details, width)
        lines = [bill.say("caption.addressed")]
        if bill.private and bill.maybe(0.25):
            honorific: Text = [bill.pick("caption.honorific")]
            lines = [honorific, *lines] if bill.maybe(0.4) else [[*honorific, " ", *lines[0]]]
        elif not bill.private and bill.maybe(0.4):
            person = bill.value("person")
            contact = theme.rng.choice([person, person, [bill.pick("caption.attention"), " ", *person],
                                       bill.say("caption.department")])  # fmt: skip
            lines.insert(0 if bill.maybe(0.4) else 1, contact)
            if lines[0] is person and bill.maybe(0.35):
                lines.insert(0, [bill.pick("caption.honorific")])
        if bill.private and bill.optional(0.06):
            lines.append([local_text(theme.rng, bill.market, "<job>")[:30]])
        if bill.maybe(0.95):
            lines += _address(theme, party, "customer_address")
        return self._block(caption, lines, details, width, align)

    def ship_to(self, width: float, align: Align) -> Block:
        bill = self.bill
        party = bill.customer if bill.maybe(0.5) else make_company(bill.rng, bill.market)
        names: list[Text] = [[bill.customer.legal_name], [party.legal_name], bill.value("person")]
        lines = [bill.rng.choice(names), *_address(self.theme, party, None)]
        return self._block(self.theme.caption("caption.ship_to"), lines, [], width, align)

    def purpose(self, width: float) -> Block:
        """What the bill is for, in the style of a party."""
        lines: list[Text] = [[self.bill.sale.items[0].description]]
        return self._block(self.theme.caption("caption.purpose"), lines, [], width, "left")

    def remit_to(self, width: float) -> Block:
        bill = self.bill
        own = bill.maybe(0.5)
        party = bill.vendor if own else make_company(bill.rng, bill.market)
        office: Text = [bill.vendor.name.split()[0], " ", *bill.say("caption.department")]
        name = bill.value("vendor_name") if own or bill.maybe(0.6) else office
        lines = [name, *_address(self.theme, party, "vendor_address" if own else None)]
        return self._block(self.theme.caption("caption.remit_to"), lines, [], width, "left")
