"""Pours blocks onto pages."""

from collections.abc import Callable

from seetell.datasets.generators.invoices.blocks import Align, Block, stack
from seetell.datasets.generators.invoices.look import Look
from seetell.datasets.rendering.sheet import Sheet


class Pages:
    def __init__(self, look: Look, footer: Block, running_head: Callable[[], Block]) -> None:
        self.look, self.footer, self.running_head = look, footer, running_head
        self.top, self.bottom = look.rng.uniform(50, 120), look.page[1] - look.rng.uniform(35, 80)
        self.room = self.bottom - footer.height - 2.5 * look.size - self.top
        self.pages = [Block()]

    @property
    def left(self) -> float:
        """The height that is still free on the last page."""
        return self.room - self.pages[-1].height

    def turn(self) -> None:
        self.pages.append(self.running_head())

    def add(self, block: Block, gap: float) -> None:
        if block.height:
            if block.height + gap > self.left:
                self.turn()
            page = self.pages[-1]
            page.put(block, 0, page.height + gap if page.height else 0)

    def repeat(self) -> None:
        """Add a second copy of every page so far. Its rows are no further items."""
        mark = self.look.text(self.look.deal.say("heading.copy"), self.look.width, self.look.small)
        self.pages += [page.reprinted(("item.", "tax.")).put(mark, 0, -1.5 * mark.height) for page in self.pages]

    def sheets(self) -> list[Sheet]:
        look, deal, sheets = self.look, self.look.deal, []
        numbered = deal.chance(0.85 if len(self.pages) > 1 else 0.25)
        phrase = deal.pick("heading.page")
        align: Align = look.rng.choice(["right", "right", "centre", "left"])
        for number, body in enumerate(self.pages, 1):
            words = deal.fill(phrase, page=[str(number)], pages=[str(len(self.pages))]) if numbered else []
            count = stack([look.text(words, look.width, look.small)], align=align, width=look.width)
            foot = stack([self.footer.reprinted(), count], 4)
            sheets.append(Sheet(*look.page))
            page = Block().put(body, look.margin, self.top).put(foot, look.margin, self.bottom - foot.height)
            page.print_on(sheets[-1])
        return sheets
