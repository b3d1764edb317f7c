"""Fills pages with blocks, and starts a new page where one does not fit."""

from collections.abc import Callable

from seetell.datasets.generators.invoices.blocks import Align, Block, stack
from seetell.datasets.generators.invoices.theme import Theme
from seetell.datasets.rendering.sheet import Sheet


class Pages:
    def __init__(self, theme: Theme, footer: Block, running_head: Callable[[], Block]) -> None:
        self.theme, self.footer, self.running_head = theme, footer, running_head
        self.top, self.bottom = theme.rng.uniform(50, 120), theme.page[1] - theme.rng.uniform(35, 80)
        self.room = self.bottom - footer.height - 2.5 * theme.size - self.top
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
        mark = self.theme.text(self.theme.bill.say("heading.copy"), self.theme.width, self.theme.small)
        self.pages += [page.reprinted(("item.", "tax.")).put(mark, 0, -1.5 * mark.height) for page in self.pages]

    def sheets(self) -> list[Sheet]:
        theme, bill, sheets = self.theme, self.theme.bill, []
        numbered = bill.maybe(0.85 if len(self.pages) > 1 else 0.25)
        phrase = bill.pick("heading.page")
        align: Align = theme.rng.choice(["right", "right", "centre", "left"])
        for number, body in enumerate(self.pages, 1):
            words = bill.fill(phrase, page=[str(number)], pages=[str(len(self.pages))]) if numbered else []
            count = stack([theme.text(words, theme.width, theme.small)], align=align, width=theme.width)
            foot = stack([self.footer.reprinted(), count], 4)
            sheets.append(Sheet(*theme.page))
            page = Block().put(body, theme.margin, self.top).put(foot, theme.margin, self.bottom - foot.height)
            page.print_on(sheets[-1])
        return sheets
