"""The ways in which a vendor, a customer and a bank account are printed."""

from dataclasses import replace

import numpy as np
from PIL import Image

from seetell.datasets.generators.commerce import Party, expand, make_company, make_iban
from seetell.datasets.generators.commerce.parties import local_text
from seetell.datasets.generators.invoices.blocks import (
    BOXED,
    Align,
    Block,
    CellStyle,
    Text,
    joined,
    picture,
    row,
    rule,
    spread,
    stack,
    text,
)
from seetell.datasets.generators.invoices.look import Look, Pair
from seetell.datasets.labels import UNSURE
from seetell.datasets.rendering.sheet import Tag
from seetell.datasets.rendering.typefaces import choose_face


def tiles(look: Look, count: int, side: float) -> Block:
    """A square of random tiles: an emblem if they are few, a QR code if they are many."""
    shades = np.frombuffer(look.rng.randbytes(count * count), np.uint8).reshape(count, count)
    shades = np.where(shades > 127, 255, 0) if count > 8 else np.maximum(shades, shades[:, ::-1])
    return picture(Image.fromarray(shades.astype(np.uint8)), side, side)


def logo(look: Look, width: float, align: Align, named: bool = False) -> Block:
    """An emblem, the vendor's name in large type, or both. One that must be `named` has the name."""
    deal, rng = look.deal, look.rng
    side = rng.uniform(50, 110)
    emblem = tiles(look, rng.randint(2, 5), side)
    if not named and deal.chance(0.45):
        return emblem if deal.chance(0.9) else look.text([deal.pattern("lettering")], width, look.large(1, 2), align)
    name = deal.vendor.legal_name if not deal.branded and deal.chance(0.5) else deal.vendor.name
    style = replace(look.large(1.3, 2.6), grey=rng.choice([0, 0, 50, 100]))
    if deal.chance(0.4):
        style = replace(style, face=choose_face(rng, rng.choice(["display", "serif", "sans"])))
    name = rng.choice([name, name, name, name.upper(), name.upper(), name.lower()])
    marked = deal.chance(0.3) and width > 400
    room = width - marked * (side + 15)
    lines = [text([(name, Tag("vendor_name"))], style, room, align, 1.15)]
    if deal.extra(0.25):
        lines.append(look.text(deal.say("heading.slogan"), room, look.small, align))
    words = stack(lines[::-1] if deal.chance(0.25) else lines, align=align)
    if len(lines) > 1 and (span := lines[0].width + 2 * look.size + lines[1].width) < room and deal.chance(0.3):
        words = spread(lines, span)
    return spread([emblem, words], side + 15 + words.width) if marked else words


def tax_id(look: Look, side: str, apart: bool = False) -> Pair:
    """A number that stands `apart` from its owner's address says whose it is, or is the vendor's."""
    deal, name = look.deal, f"{side}_tax_id"
    if apart and (side == "customer" or deal.chance(0.4)):
        return look.pair(name)
    if deal.chance(0.65 if deal.voice == deal.market else 0.1):
        party = deal.vendor if side == "vendor" else deal.customer
        return Pair([(party.tax_id_caption, Tag(f"caption.{name}"))], deal.value(name))
    return look.pair(name, key="caption.tax_id")


def contacts(look: Look, share: float = 1) -> list[Pair]:
    deal, bare = look.deal, look.deal.chance(0.3)
    pairs = [look.pair("vendor_phone", key="caption.phone")] if deal.extra(0.8 * share) else []
    if pairs and not bare and deal.extra(0.3):
        pairs.append(look.aside("caption.fax", [expand(look.rng, deal.market.phone)]))
    pairs += [look.aside(f"caption.{key}", deal.value(key)) for key in ("email", "web") if deal.extra(0.5 * share)]
    return [pair._replace(caption=[]) for pair in pairs] if bare else pairs


def registrations(look: Look, share: float = 1) -> list[Pair]:
    deal = look.deal
    pairs = [tax_id(look, "vendor")] if deal.chance((0.25 if deal.market.country == "US" else 0.8) * share) else []
    if deal.extra((0.2 if deal.language == "en" else 0.5) * share):
        pairs.insert(look.rng.randint(0, 1), look.aside("caption.registration", [deal.pattern("registration")]))
    return pairs


def _bank_name(look: Look) -> str:
    return local_text(look.rng, look.deal.market, "<bank>")


def account(look: Look) -> list[Pair]:
    deal = look.deal
    pairs = [look.aside("caption.bank", [_bank_name(look)])] if deal.chance(0.65) else []
    if pairs and deal.chance(0.3):
        pairs[0] = pairs[0]._replace(caption=[])
    if pairs and deal.extra(0.12):
        pairs.append(Pair([], [", ".join(make_company(look.rng, deal.market).address)]))  # the bank's own
    if deal.extra(0.3):
        pairs.insert(look.rng.randint(0, 1), look.aside("caption.holder", deal.value("vendor_name")))
    if not deal.iban or deal.chance(0.5 if deal.market.country in ("GB", "CZ", "SE") else 0.1):
        pairs.append(look.pair("bank_account", key="caption.account"))
        if deal.chance(0.6):
            pairs.append(look.aside("caption.routing", [deal.pattern("routing")]))
    if deal.iban:
        pairs.append(look.pair("iban"))
    if deal.chance(0.65 if deal.iban else 0.2):
        pairs.append(look.pair("bic"))
    return pairs


def other_account(look: Look) -> list[Pair]:
    """A further bank of the vendor's. Its numbers are as right as the first's, so they are marked as unsure."""
    deal = look.deal
    number = make_iban(look.rng, deal.market) or deal.pattern("account")
    bic = deal.pattern("bic").replace("__", deal.market.country)
    keys = {"caption.iban" if deal.iban else "caption.account": number, "caption.bic": bic}
    return [Pair([], [_bank_name(look)]), *(look.aside(key, [(text, Tag(UNSURE))]) for key, text in keys.items())]


def bank(look: Look, width: float, align: Align = "left") -> Block:
    deal, pairs = look.deal, account(look)
    if deal.extra(0.3):
        pairs.append(look.pair("payment_reference"))
    heading = look.caption("heading.bank") if deal.chance(0.7) else []
    body = look.listed(pairs, width) if deal.chance(0.6) else look.columns(pairs, width, ("left", "left"))
    return stack([look.text(heading, width, look.bold), body])


def bank_box(look: Look, width: float) -> Block:
    """The model payment order at the top of a Russian or Ukrainian bill, which starts with the bank's name."""
    deal, left = look.deal, width * 0.56
    account = look.pair("iban") if deal.iban else look.pair("bank_account", key="caption.account")
    codes = [look.aside(f"caption.{key}", [deal.pattern(key)]) for key in ("routing", "account")]
    ids = [tax_id(look, "vendor"), look.aside("caption.registration", [deal.pattern("registration")])]
    payee = [joined(map(look.glued, ids), "   "), deal.value("vendor_name"), look.caption("caption.holder")]
    rows = [([[_bank_name(look)], look.caption("caption.bank")], codes), (payee, [account])]
    cells = [[look.lines(lines, left - 12), look.listed(pairs, width - left - 12)] for lines, pairs in rows]
    return stack(row(pair, [left, width - left], ["left", "left"], (5, 3), BOXED) for pair in cells)


def run_in(look: Look, side: str, width: float) -> Block:
    """A party as one paragraph beside its caption: name, tax id, address and phone, parted by commas."""
    deal = look.deal
    party = deal.vendor if side == "vendor" else deal.customer
    address: Text = [(", ".join(line.rstrip(",") for line in party.address), Tag(f"{side}_address"))]
    parts = [deal.value(f"{side}_name"), look.glued(tax_id(look, side), ""), address]
    parts[2:2] = [look.glued(look.aside("caption.registration", [deal.pattern("registration")]), "")] * deal.chance(0.6)
    parts += [look.glued(look.pair("vendor_phone", key="caption.phone"))] * (side == "vendor" and deal.chance(0.6))
    caption = look.text([*look.caption(f"caption.{side}", f"{side}_name"), ":"], width * 0.17)
    return Block().put(caption, 0, 0).put(look.text(joined(parts, ", "), width * 0.8, look.label), width * 0.19, 0)


def addressee(look: Look, width: float) -> Block:
    """A customer with no caption, whose name is underlined and followed by a polite title, as in Japan."""
    deal = look.deal
    name = look.text(deal.say("caption.addressed"), width, look.large(1, 1.5))
    address = look.lines(deal.address(deal.customer, "customer_address") * deal.chance(0.6), width)
    return stack([address, stack([name, rule(name.width, space=2)])][:: look.rng.choice([1, -1])], look.size / 3)


def sender(look: Look, width: float, alone: bool) -> Block:
    """The line over a window envelope's address. It is tiny, unless it `alone` names the vendor."""
    deal, mark = look.deal, look.rng.choice([" · ", " - ", " | ", ", ", ", ", " • "])
    address: Text = [(mark.join(deal.vendor.address[:3]), Tag("vendor_address"))]
    style = look.body if alone and deal.chance(0.6) else replace(look.small, size=look.rng.uniform(12, 15))
    line = text([*deal.value("vendor_name"), mark, *address], style, width)
    if deal.chance(0.6):
        line.fills.append(((0, line.height, line.width, line.height + 1), 60))
    line.height += look.size * 0.4
    return line


def _address(look: Look, party: Party, name: str | None) -> list[Text]:
    if look.deal.chance(0.15):
        return [[(", ".join(line.rstrip(",") for line in party.address), Tag(name) if name else None)]]
    return look.deal.address(party, name)


def _is_tax_id(pair: Pair) -> bool:
    return any(not isinstance(piece, str) and piece[1] and piece[1].name.endswith("tax_id") for piece in pair.value)


class Parties:
    """The address blocks of one document, which are dressed alike."""

    def __init__(self, look: Look) -> None:
        self.look, self.deal = look, look.deal
        self.dress = look.rng.choices(["plain", "band", "frame", "rule", "beside"], [58, 9, 10, 8, 7])[0]
        if look.deal.chance(look.deal.voice.party_forms):
            self.dress = "form"
        self.name_style = look.rng.choice([look.body, look.body, look.bold, look.large(1, 1.25)])
        self.caption_style = look.rng.choice([look.bold, look.bold, look.label, look.small, look.large(1, 1.3)])

    def _block(self, caption: Text, lines: list[Text], details: list[Pair], width: float, align: Align) -> Block:
        look, dress = self.look, self.dress if caption else "plain"
        width = min(width, 560)
        room = width - look.size
        if dress == "beside":
            label = look.text([*caption, look.colon], width * 0.3, look.label)
            room -= label.width
        align = align if dress == "plain" else "left"
        parts = [look.text(lines[0], room, self.name_style, align), look.lines(lines[1:], room, None, align)]
        body = stack([*parts, look.lines([look.glued(pair) for pair in details], room, None, align)], align=align)
        if dress == "beside":
            return spread([label, body], label.width + look.size + body.width)
        label = look.text([*caption, look.colon] if caption else [], room, self.caption_style, align)
        if dress in ("band", "rule"):
            band = CellStyle(look.shade) if dress == "band" else CellStyle(below=True)
            return stack([look.framed(label, width, band), Block().put(body, look.size / 2, 4)])
        whole = stack([label, body], look.size * 0.2, align)
        return look.framed(whole, width, BOXED) if dress == "frame" else whole

    def _form(self, side: str, caption: Text, details: list[Pair], width: float) -> Block:
        """Name and address each after a caption of their own."""
        look, deal = self.look, self.deal
        address = _address(look, deal.vendor if side == "vendor" else deal.customer, f"{side}_address")
        key = "caption.name" if caption else "caption.customer_name"
        pairs = [look.pair(f"{side}_name", key=key), look.pair(f"{side}_address", address[0], "caption.address")]
        pairs += [Pair([], line) for line in address[1:]]
        if headed := deal.chance(0.3):  # the address and the contacts have headings on lines of their own
            pairs[1:2] = [Pair([], pairs[1].caption), Pair([], address[0])]
            pairs += [Pair([], look.caption("heading.contact"))] * bool(details)
        first = [pair for pair in details if _is_tax_id(pair)] if deal.chance(0.35) else []
        pairs = [*first, *pairs, *(pair for pair in details if pair not in first)]
        listed = headed or deal.chance(0.4)
        body = look.listed(pairs, width) if listed else look.columns(pairs, width, ("left", "left"))
        return stack([look.text(caption, width, self.caption_style), body])

    def vendor(self, width: float, align: Align, captioned: bool = False, large: bool = False) -> Block:
        look, deal = self.look, self.deal
        details = [*contacts(look), *registrations(look, 0.9 if captioned else 0.55)]
        caption = look.caption("caption.vendor", "vendor_name") if captioned else []
        if captioned and self.dress == "form":
            return self._form("vendor", caption, details, width)
        lines = _address(look, deal.vendor, "vendor_address")
        if deal.vendor.legal_name != deal.vendor.name and deal.extra(0.08):
            lines.insert(0, deal.value("person"))
        if captioned or not large:
            return self._block(caption, [deal.value("letterhead"), *lines], details, width, align)
        name = look.text(deal.value("letterhead"), width, look.large(1.1, 2), align)
        slogan = look.text(deal.say("heading.slogan") if deal.extra(0.15) else [], width, look.small, align)
        style = look.rng.choice([look.body, look.body, look.small])
        run_on = deal.chance(0.7 if align == "centre" else 0.12)
        rest = (look.inline if run_on else look.listed)(details, width, align, style)
        address = look.lines([deal.value("vendor_address")] if run_on else lines, width, style, align)
        top = [slogan, name] if deal.chance(0.3) else [name, slogan]
        return stack([*top, address, rest], look.rng.choice([0, 0, look.size / 3]), align)

    def customer(self, width: float, align: Align, captioned: bool) -> Block:
        look, deal = self.look, self.deal
        party, details = deal.customer, []
        if not deal.private and deal.chance(
            (0.08 if deal.market.country == "US" else 0.55) * (1 if captioned else 0.3)
        ):
            details.append(tax_id(look, "customer", apart=deal.chance(0.15)))
            if deal.extra(0.25):
                details.insert(0, look.aside("caption.registration", [deal.pattern("registration")]))
        for key, value in ("phone", party.phone), ("email", party.email), ("other_number", deal.pattern("code")):
            if captioned and deal.extra(0.2):
                pair = look.aside(f"caption.{key}", [value])
                details.append(pair._replace(caption=[]) if key != "other_number" and deal.chance(0.5) else pair)
        if captioned and deal.extra(0.1):
            details.append(look.pair("customer_number"))
        caption = look.caption("caption.customer", "customer_name") if captioned else []
        if captioned and self.dress == "form":
            return self._form("customer", caption if deal.chance(0.5) else [], details, width)
        lines = [deal.say("caption.addressed")]
        if deal.private and deal.chance(0.25):
            honorific: Text = [deal.pick("caption.honorific")]
            lines = [honorific, *lines] if deal.chance(0.4) else [[*honorific, " ", *lines[0]]]
        elif not deal.private and deal.chance(0.4):
            person = deal.value("person")
            contact = look.rng.choice([person, person, [deal.pick("caption.attention"), " ", *person],
                                       deal.say("caption.department")])  # fmt: skip
            lines.insert(0 if deal.chance(0.4) else 1, contact)
            if lines[0] is person and deal.chance(0.35):
                lines.insert(0, [deal.pick("caption.honorific")])
        if deal.private and deal.extra(0.06):
            lines.append([local_text(look.rng, deal.market, "<job>")[:30]])
        if deal.chance(0.95):
            lines += _address(look, party, "customer_address")
        return self._block(caption, lines, details, width, align)

    def ship_to(self, width: float, align: Align) -> Block:
        deal = self.deal
        party = deal.customer if deal.chance(0.5) else make_company(deal.rng, deal.market)
        names: list[Text] = [[deal.customer.legal_name], [party.legal_name], deal.value("person")]
        lines = [deal.rng.choice(names), *_address(self.look, party, None)]
        return self._block(self.look.caption("caption.ship_to"), lines, [], width, align)

    def purpose(self, width: float) -> Block:
        """What the bill is for, dressed like a party."""
        lines: list[Text] = [[self.deal.sale.items[0].description]]
        return self._block(self.look.caption("caption.purpose"), lines, [], width, "left")

    def remit_to(self, width: float) -> Block:
        deal = self.deal
        own = deal.chance(0.5)
        party = deal.vendor if own else make_company(deal.rng, deal.market)
        office: Text = [deal.vendor.name.split()[0], " ", *deal.say("caption.department")]
        name = deal.value("vendor_name") if own or deal.chance(0.6) else office
        lines = [name, *_address(self.look, party, "vendor_address" if own else None)]
        return self._block(self.look.caption("caption.remit_to"), lines, [], width, "left")
