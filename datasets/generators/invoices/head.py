"""All that stands above the items: parties, title, numbers and dates."""

import datetime as dt
from dataclasses import replace
from itertools import dropwhile, takewhile

from seetell.datasets.generators.commerce import load_patterns
from seetell.datasets.generators.commerce.wording import capitals
from seetell.datasets.generators.invoices import parties
from seetell.datasets.generators.invoices.blocks import BOXED, Align, Block, CellStyle, Text, rule, spread, stack
from seetell.datasets.generators.invoices.deal import BILLS, CUSTOMS, PAYABLE, SERVICES
from seetell.datasets.generators.invoices.look import Look, Pair
from seetell.datasets.rendering.sheet import Tag

Plan = list[list[list[str]]]  # rows of cells of parts
ITEMS = [["items"]]  # the row of a plan at which the items stand
FAMILIES = ("business_heads", "letter_heads", "form_heads")


def number_pair(look: Look) -> Pair:
    deal = look.deal
    key = "number" if deal.chance(0.17) else "document_number" if deal.kind == "invoice" else "number_of"
    if deal.variant == "ticket" or (deal.kind == "proforma" and deal.chance(0.4)):
        key = "booking" if deal.variant == "ticket" else "document_number"
    value = deal.value("document_number")
    return look.pair("document_number", ["#", *value] if deal.chance(0.04) else value, f"caption.{key}")


def date_pair(look: Look) -> Pair:
    deal = look.deal
    key = {"invoice": "date", "receipt": "paid_date"}.get(deal.kind) or deal.rng.choice(["any_date", "date_of"])
    return look.pair("date", key=f"caption.{key}")


def payable_pair(look: Look) -> Pair:
    """What there is to pay, printed away from the totals. It is `amount_due` only beside a total by that name."""
    deal = look.deal
    if deal.has_balance or (deal.kind == "invoice" and not deal.asks and deal.chance(0.5)):
        return Pair(look.caption("sum.amount_due", "amount_due"), deal.amount(deal.due, "amount_due"), True)
    key = "sum.payable" if deal.asks else "sum.total" if deal.kind == "invoice" else "sum.any_total"
    return Pair(look.caption(key, "total"), deal.amount(deal.total, deal.total_name), True)


def card_pairs(look: Look) -> list[Pair]:
    deal = look.deal
    card: Text = [(deal.card, Tag("payment_method"))]
    if deal.chance(0.6):
        return [look.pair("payment_method", [*card, " ", *deal.value("card_last4")])]
    return [look.pair("payment_method", card), look.pair("card_last4", key="caption.card")][: deal.rng.randint(1, 2)]


def _service_pairs(look: Look) -> list[Pair]:
    """A stay, a journey or the period that is billed."""
    deal = look.deal
    if deal.variant == "ticket":
        return [look.pair("customer_name", key="caption.passenger")] * deal.chance(0.6)
    if deal.trade == "hotel":
        stay = [look.pair("service_start", key="caption.arrival"), look.pair("service_end", key="caption.departure")]
        room = look.aside("caption.room", [str(deal.rng.randint(1, 2400))])
        guest = look.aside("caption.guest", deal.value("person"))
        return [guest] * (not deal.private and deal.chance(0.6)) + [room, *stay][:: deal.rng.choice([1, 1, 1, -1])]
    if not deal.chance(0.85 if deal.trade == "utility" else 0.25 if deal.trade in SERVICES else 0.04):
        return []
    if deal.chance(0.2):
        return [look.pair("service_start"), look.pair("service_end")]
    return [look.pair("service_start", deal.value("period"), "caption.period")]


def payment_pairs(look: Look) -> list[Pair]:
    deal, pairs = look.deal, []
    if deal.kind in PAYABLE and deal.chance(0.62 if deal.due else 0.15):
        pairs.append(look.pair("due_date"))
    if deal.kind in ("invoice", "proforma", "order", "quote") and deal.extra(0.4):
        terms = deal.words("value.at_once" if deal.at_once else "value.terms")
        pairs.insert(deal.rng.randint(0, 1), look.pair("payment_terms", [(terms, Tag("payment_terms"))]))
    if deal.paid and deal.chance(0.6 if deal.due == 0 else 0.2):
        pairs += card_pairs(look)
    elif deal.extra(0.15 if deal.language in ("en", "de") else 0.5):
        pairs.append(look.pair("payment_method", [(deal.pick("value.transfer"), Tag("payment_method"))]))
    if deal.kind == "invoice" and deal.chance(0.7 if deal.market.payment_reference else 0.04):
        pairs.append(look.pair("payment_reference"))
    return pairs


def _side_pairs(look: Look) -> list[Pair]:
    """The order number and the like, among numbers and dates that are no field."""
    deal = look.deal
    chances = [
        ("other_number", "code", 0.4), ("other_number", "code", 0.2), ("other_person", "person", 0.18),
        ("other_date", "other_date", deal.voice.supply_date),
        ("valid_until", "due_date", 0.9 * (deal.kind in ("quote", "proforma", "order"))),
        ("original", "code", 0.8 if deal.kind == "credit_note" else 0.03),
    ]  # fmt: skip
    pairs = []
    for key, name, share in chances:
        if deal.extra(share):
            value = deal.format.date(deal.due_date, None) if name == "due_date" else deal.value(name)
            pairs.append(
                look.aside(f"caption.{key}", [deal.pattern("document_number")] if key == "original" else value)
            )
    if deal.kind != "order" and deal.extra(0.35):
        order: Text = [(deal.pattern("purchase_order"), Tag("purchase_order"))]
        pairs.append(
            look.pair("purchase_order", order) if deal.chance(0.9) else look.aside("caption.purchase_order", [])
        )
    if deal.extra(0.1):
        pairs.append(look.aside("caption.carrier", deal.say("value.carrier") if deal.chance(0.8) else []))
    if deal.extra(0.06):
        pairs.append(look.aside("caption.status", deal.say("heading.status" if deal.due else "heading.paid")))
    if deal.extra(0.08):
        pairs.append(look.pair("currency"))
    if deal.extra(0.08):
        pairs.append(parties.tax_id(look, "vendor", apart=True))
    if not deal.private and deal.extra(0.09):
        pairs.append(parties.tax_id(look, "customer", apart=True))
    if deal.chance(0.04):
        pairs.append(look.pair("customer_name"))
    if deal.chance(0.35):
        pairs += [look.custom(index) for index in range(deal.rng.randint(1, 3))]
    if deal.chance(0.9 if deal.trade == "utility" else 0.35):
        pairs.append(look.pair("customer_number"))
    deal.rng.shuffle(pairs)
    place = deal.rng.randint(0, len(pairs))
    return [*pairs[:place], *_service_pairs(look), *pairs[place:]]


class Head:
    """Fills a plan with parts. Each fact goes to one part: the title, the place line, or a group of pairs."""

    def __init__(self, look: Look, people: parties.Parties) -> None:
        self.look, self.people, self.deal = look, people, look.deal
        deal, rng = look.deal, look.rng
        self.family = rng.choices(FAMILIES, deal.voice.heads)[0]
        self.plan = self._choose_plan()
        if deal.variant == "folio" and not any("meta" in cell for cells in self.plan for cell in cells):
            self.plan.insert(1, [["meta"]])  # A folio always has a place for the dates of the stay.
        self.parts = parts = {part for cells in self.plan for cell in cells for part in cell}
        groups = [part for part in ("meta", "more", "strip") if part in parts]
        titled = not groups or deal.chance(
            max(deal.voice.dated_titles, 0.6 if self.family != "business_heads" else 0.27)
        )
        dated = not groups or deal.chance(deal.voice.dated_titles + 0.07)
        self.heading = "dated" if titled and "place" not in parts and dated else "numbered" if titled else ""
        # A number, and perhaps a date, may stand under the title with no caption.
        self.bare = rng.choice([1, 1, 2]) if not titled and deal.chance(0.14) else 0
        main = []
        if not (titled or self.bare) or deal.chance(0.2):
            main += [number_pair(look)] if deal.chance(0.985) else []
        if not (self.heading == "dated" or "place" in parts or self.bare == 2):
            main.insert(0 if deal.chance(0.25) else 1, date_pair(look))
            if deal.chance(0.025):
                main.append(look.pair("time", deal.format.time(dt.time(rng.randrange(24), rng.randrange(60)))))
        self.payment = payment_pairs(look)  # what is left here is printed under the totals
        side = _side_pairs(look)
        if groups and deal.chance(0.8 if deal.language in ("en", "sv", "cs") else 0.55):
            (main if deal.chance(0.7) else side).extend(self.payment)
            self.payment = []
        if deal.kind == "invoice" and deal.chance(0.08):
            side.append(payable_pair(look))
        self.groups = dict(zip(groups, [main, side], strict=False))
        if len(groups) == 1:
            for pair in side:
                main.insert(len(main) if deal.chance(0.6) else rng.randint(0, len(main)), pair)

    def _choose_plan(self) -> Plan:
        deal, rng = self.deal, self.look.rng
        is_own = bool(deal.voice.own_heads) and deal.chance(0.6)
        form = rng.choice(deal.voice.own_heads if is_own else load_patterns(CUSTOMS)[self.family])
        plan = [[cell.split() for cell in cells.split("|")] for cells in form.split("/")]
        unwanted = {"ship"} if not deal.extra(0.6) else set()
        if deal.kind not in BILLS or deal.variant == "folio":
            unwanted.add("items")
        if deal.kind not in BILLS or deal.kind == "credit_note":
            unwanted |= {"box", "banner"}
        if deal.chance(0.04):
            unwanted.add("customer")
        plan = [[[part for part in cell if part not in unwanted] for cell in cells] for cells in plan]
        plan = [cells[::-1] if deal.chance(0.12) else cells for cells in plan]
        if not is_own and deal.chance(0.08):
            index = rng.randrange(len(plan) - 1) if len(plan) > 1 else 0
            plan[index : index + 2] = plan[index : index + 2][::-1]
        return plan

    def _title(self, width: float, align: Align) -> Block:
        look, deal = self.look, self.deal
        title: Text = [capitals(deal.title) if deal.chance(0.25 if self.heading else 0.5) else deal.title]
        if not self.heading and deal.chance(0.03):
            title = [" ".join(deal.title.upper())]
        words = deal.say(f"heading.{self.heading}", title=title) if self.heading else title
        if not self.heading and not self.bare and deal.kind == "invoice" and deal.chance(0.05):
            return Block()
        style = look.large(1.05, 1.8) if self.heading else look.large(1.3, 3)
        if width == look.width and deal.chance(0.15):
            dark = deal.chance(0.5)
            line = look.text(words, width - look.size, replace(style, grey=255 * dark), align)
            lines = [look.framed(line, width, CellStyle(70 if dark else look.shade), align)]
        else:
            lines = [look.text(words, width, replace(style, grey=look.rng.choice([0, 0, 60, 120])), align)]
        if self.bare:
            number = [look.rng.choice(["#", "#", "# ", "", ""]), *deal.value("document_number")]
            lines.append(look.text(number, width, look.large(1, 1.4), align))
        if self.bare == 2:
            lines.append(look.text(deal.value("date"), width))
        if deal.extra(0.12):
            lines.append(look.text(deal.say("heading.copy" if deal.due else "heading.paid"), width, None, align))
        return stack(lines, align=align)

    def _part(self, name: str, width: float, align: Align) -> Block:
        look, deal, people, parts = self.look, self.deal, self.people, self.parts
        match name:
            case "logo":
                return parties.logo(look, width, align, named=not parts & {"vendor", "from", "from_line", "sender"})
            case "vendor" | "from":
                return people.vendor(width, align, name == "from", deal.chance(0.15 if "logo" in parts else 0.75))
            case "customer":
                captioned = "from" in parts or deal.chance(0.12 if self.family == "letter_heads" else 0.84)
                return people.customer(
                    width, "left" if deal.chance(0.7) else align, captioned and "sender" not in parts
                )
            case "from_line" | "to_line":
                return parties.run_in(look, "vendor" if name == "from_line" else "customer", width)
            case "addressee":
                return parties.addressee(look, width)
            case "bank_box":
                return parties.bank_box(look, width)
            case "ship":
                return people.ship_to(width, "left")
            case "for":
                return people.purpose(width)
            case "sender":
                return parties.sender(look, width, alone=not parts & {"vendor", "logo"})
            case "bank":
                return parties.bank(look, width)
            case "title":
                return self._title(width, align)
            case "place":
                line = look.text(deal.say("heading.place"), width)
                return stack([line], align=look.rng.choice(["right", "right", "left"]), width=width)
            case "banner":
                key = "sentence.paid" if deal.kind == "receipt" else "sentence.banner"
                return look.text(deal.say(key), width, look.large(1.1, 1.6))
            case "box":
                pair, room = payable_pair(look), min(width, 380) - look.size
                cells = [look.text(pair.caption, room, look.label), look.text(pair.value, room, look.large(1.2, 2))]
                dress = look.rng.choice([BOXED, CellStyle(look.shade), CellStyle()])
                return look.framed(stack(cells, align=align), room + look.size, dress, align)
            case "strip":
                return look.strip(self.groups.get(name, []), width)
            case "meta" | "more" if self.groups.get(name):
                heading = look.caption("heading.details") if deal.extra(0.08) else []
                return stack([look.text(heading, width, look.bold), look.pairs(self.groups[name], width, align)])
        return Block()

    def _row(self, cells: list[list[str]]) -> Block:
        look, deal = self.look, self.deal
        if len(cells) == 1:
            align: Align = "centre" if "^" in cells[0] else "left"
            return stack([self._part(name, look.width, align) for name in cells[0]], look.size / 2, align, look.width)
        room = (look.width - 1.6 * look.size * (len(cells) - 1)) / len(cells)
        flush = deal.chance(0.6)  # the last cell ends at the right margin, or else starts on its column
        blocks = []
        for index, cell in enumerate(cells):
            last = index == len(cells) - 1 and flush
            align = "right" if last and "customer" not in cell[1:] and deal.chance(0.7) else "left"
            block = stack([self._part(name, room, align) for name in cell], look.size * 0.6, align)
            blocks.append(stack([block], align="right" if last else "left", width=room))
        return spread(blocks, look.width)

    def below_items(self) -> list[Block]:
        """Some forms name the seller under the sums."""
        return [self._row(cells) for cells in dropwhile(lambda cells: cells != ITEMS, self.plan)][1:]

    def blocks(self) -> list[Block]:
        look = self.look
        rows = [self._row(cells) for cells in takewhile(lambda cells: cells != ITEMS, self.plan)]
        if self.deal.chance(0.25):
            rows[0] = stack([rows[0], rule(look.width, look.rng.choice([0, 150]))])
        if self.deal.chance(0.3 if self.deal.trade == "utility" else 0.1):
            align: Align = look.rng.choice(["left", "centre", "right"])
            style = look.rng.choice([look.small, look.body, look.large(1, 1.5)])
            notice = look.text(self.deal.say("heading.notice"), look.width, style, align)
            rows.insert(0, stack([notice], align=align, width=look.width))
        return rows
