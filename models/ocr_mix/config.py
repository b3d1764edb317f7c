"""OCR-Mix's sizes and options."""

from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field


class Config(BaseModel):
    """The defaults are the paper's model, but for `residual`."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[1] = 1
    vision: dict[str, Any] = {"initializer_range": 0.02}  # what differs from Pix2Struct-base's encoder
    decoder: dict[str, Any] = {}  # and from its decoder
    patch: tuple[int, int] = (16, 16)  # height and width
    patches: int = 2048
    tokens: int = 1024  # the most in one window of a page's text
    # The paper's ablations. Without a text encoder the model is Pix2Struct alone.
    text_encoder: Literal["embedding", "bert", "t5", "none"] = "embedding"
    text_config: dict[str, Any] = {}  # of a pretrained BERT or T5
    layers: int = Field(default=4, ge=0)  # N; 0 concatenates text and image
    query: Literal["text", "image"] = "text"
    # Equations 3 to 5 have no residual. The text then only steers attention, and is all but lost after four layers.
    residual: bool = True
    # Additions, for learning from little.
    layout: bool = False  # each token looks near where it is printed, and learns whether it is marked
    one_table: bool = False  # the same embeddings read and write, so that copying is a single linear map
    verbatim: bool = False  # the answer must be a passage of the OCR text

    @property
    def is_aligned(self) -> bool:
        """Whether `layout` applies: it needs one fused feature for each token."""
        return self.layout and self.layers > 0 and self.query == "text" and self.text_encoder != "none"


def _small(width: int, layers: int, patches: int, vocabulary: int) -> Config:
    return Config(
        vision={
            "hidden_size": 64, "patch_embed_hidden_size": 8 * 16 * 3, "d_ff": 96, "d_kv": 32,
            "num_attention_heads": 2, "num_hidden_layers": 1, "seq_len": 256,
        },
        decoder={
            "hidden_size": width, "d_kv": width // 4, "num_heads": 4, "d_ff": width * 3 // 2, "num_layers": layers,
            "vocab_size": vocabulary, "dropout_rate": 0.0,
        },
        patch=(8, 16), patches=patches, tokens=160, layers=layers, layout=True,
        one_table=True, verbatim=True,
    )  # fmt: skip


CONFIGS = {"paper": Config(), "compact": _small(96, 2, 208, 1024), "debug": _small(32, 1, 48, 400)}
