"""STNet's sizes."""

from typing import Literal

from pydantic import BaseModel

from seetell.core.schema import SCHEMA

FORMAT = 1
LOCATIONS = 1000  # tokens <0> to <999>, across the frame and down it
BYTES = 256
# The auxiliary head says of a printed character which byte it ends in, and which of these it is part of.
SPOT_CLASSES = ("nothing", *SCHEMA, *(f"caption.{name}" for name in SCHEMA))


class Config(BaseModel, frozen=True, extra="forbid"):
    """The defaults are the paper's, which are Donut-base's at a smaller frame."""

    format: int = FORMAT
    frame: tuple[int, int] = (1280, 960)  # px: height and width
    # "patches" is Donut's, on a page that fills the frame. "reader" is the built-in recogniser's convolutions,
    # on no more of the frame than the page needs.
    stem: Literal["patches", "reader"] = "patches"
    patch: int = 4
    embed: int = 128  # the first Swin stage's width; each later one doubles it
    depths: tuple[int, ...] = (2, 2, 14, 2)
    swin_heads: tuple[int, ...] = (4, 8, 16, 32)
    window: tuple[int, int] = (10, 10)
    mlp_ratio: float = 4.0
    mixers: int = 0  # ConvNeXt blocks before Swin's, which gather letters into words
    bands: int = 0  # blocks after Swin's that attend along whole rows and whole columns, in turn
    layers: int = 4
    heads: int = 16
    ffn: int = 4096
    words: int = 57_525  # text tokens; the marks and then the locations come after them
    tied: bool = True  # whether the words' embeddings also score them
    scale_embedding: bool = True
    max_tokens: int = 1536  # of a prompt with its answer
    dropout: float = 0.1
    # The paper's two additions to Donut.
    see: bool = True
    positions: bool = True
    spotted: int = 0  # outputs of the auxiliary head, which trains the encoder alone; 0 for none
    taught: tuple[str, ...] = ()  # the keys of `tasks.QUESTIONS` that it has learned, and so what `extract` asks

    @property
    def width(self) -> int:
        return self.embed * 2 ** (len(self.depths) - 1)

    @property
    def mode(self) -> Literal["L", "RGB"]:
        return "L" if self.stem == "reader" else "RGB"


_SMALL = Config(stem="reader", depths=(2,), swin_heads=(4,), window=(4, 8), heads=4, words=256, dropout=0.0)
_COMPACT = _SMALL.model_copy(
    update={
        "embed": 160, "swin_heads": (5,), "mlp_ratio": 2.0, "mixers": 2, "bands": 2, "layers": 6, "heads": 5,
        "ffn": 256, "max_tokens": 2048, "spotted": BYTES + len(SPOT_CLASSES),
    }
)  # fmt: skip
SIZES = {
    "paper": Config(),
    "compact": _COMPACT,
    "gpu": _COMPACT,
    "debug": _SMALL.model_copy(update={"frame": (256, 256), "embed": 32, "layers": 2, "ffn": 64, "max_tokens": 96}),
}
