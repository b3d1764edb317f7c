"""The paddleocr library behind the reader's interface. It runs on ONNX Runtime, so paddlepaddle is not needed."""

import hashlib
import logging
import math
import re
from pathlib import Path
from typing import Any, Literal

import numpy as np
from PIL import Image

from seetell.core.errors import UsageError
from seetell.core.geometry import Transform, as_polygon, cut
from seetell.core.text import UNKNOWN, Word
from seetell.models.paddle.scripts import hub_models, unread_lines
from seetell.models.runtime import cores, locate

STAGES = {"DBPostProcess": "text_detection", "CTCLabelDecode": "text_recognition"}
DETECTED_PIXELS = 500_000, 2_000_000  # the detector sees the page scaled into this range
LEGIBLE, SURELY_UPRIGHT = 0.5, 0.85  # a character's mean probability, in a line to keep and in a page
HALF_CHARACTER = 0.15  # line heights; the library's word boxes run only from one character's middle to another's


class PaddleReader:
    """`folder` holds a detector's and a recogniser's folder, each with inference.onnx and inference.yml.

    Without one the models come from the hub, and the locale's script chooses the recogniser.
    """

    mode: Literal["L", "RGB"] = "RGB"

    def __init__(self, folder: Path | None = None, locale: str | None = None) -> None:
        try:
            from paddleocr import PaddleOCR
        except ImportError as error:
            raise UsageError(
                f'This reader needs the `paddle` extra ({error}): pip install ".[paddle]" in the checkout. '
                "Its OpenCV needs the system's libGL."
            ) from error
        logging.getLogger("paddlex").setLevel(logging.ERROR)
        # The models are fetched here, since the library would go on to three other hosts if the hub failed.
        stages = _stages([folder] if folder else [locate(name) for name in hub_models(locale)])
        options, digest = dict[str, str](), hashlib.sha256()
        for stage, (name, place) in stages.items():
            options |= {f"{stage}_model_name": name, f"{stage}_model_dir": str(place)}
            digest.update((place / "inference.onnx").read_bytes())
        self.name = f"paddleocr {digest.hexdigest()[:6]}"
        try:
            self._ocr = PaddleOCR(
                engine="onnxruntime",
                engine_config={"intra_op_num_threads": cores(), "log_severity_level": 3, "enable_mem_pattern": False},
                # Each of these would download a model of its own.
                use_doc_orientation_classify=False,
                use_doc_unwarping=False,
                use_textline_orientation=False,
                text_recognition_batch_size=1,  # padding to a batch's widest line costs a CPU more than it saves
                return_word_box=True,
                **options,
            )
        except Exception as error:  # the library and the runtime share no base class
            raise UsageError(f"paddleocr cannot load the models in {folder or 'the hub'}: {error}") from error

    def read(self, image: Image.Image) -> list[list[Word]]:
        """Each line's words, in the image's pixels."""
        # The library reads lines that run right or down. The other two quarter turns show as poor confidence.
        found, back = self._predict(image), Transform()
        if found["rec_texts"] and _legibility(found) < SURELY_UPRIGHT:
            turned = self._predict(image.transpose(Image.Transpose.ROTATE_180))
            if _legibility(turned) > _legibility(found):
                found, back = turned, Transform.scale(-1).then(Transform.shift(*image.size))
        outlines = np.asarray(found["rec_polys"], float).reshape(-1, 4, 2)
        sides = np.linalg.norm(outlines[:, [1, 3]] - outlines[:, :1], axis=2)
        lengths = sides.max(axis=1) / np.maximum(1, sides.min(axis=1))
        columns = (found[key] for key in ("rec_texts", "rec_scores", "text_word", "text_word_region"))
        lines = []
        for corners, length, is_unread, text, score, pieces, boxes in zip(
            outlines, lengths, unread_lines(found["rec_texts"], lengths), *columns, strict=True
        ):
            if is_unread:
                lines += _lines(UNKNOWN * round(2 * length), LEGIBLE, corners, [], [], back)
            elif score >= LEGIBLE:
                lines += _lines(text, float(score), corners, pieces, boxes, back)
        return lines

    def _predict(self, image: Image.Image) -> Any:
        pixels = image.width * image.height
        side = round(max(image.size) * math.sqrt(np.clip(pixels, *DETECTED_PIXELS) / pixels))
        bgr = np.ascontiguousarray(np.asarray(image.convert("RGB"))[..., ::-1])
        return self._ocr.predict(bgr, text_det_limit_type="resize_long", text_det_limit_side_len=side)[0]


def _stages(folders: list[Path]) -> dict[str, tuple[str, Path]]:
    """The detector's and the recogniser's name and folder."""
    import yaml

    found = []
    for file in (file for folder in folders for file in sorted(folder.rglob("inference.yml"))):
        try:
            config = yaml.load(file.read_bytes(), yaml.CSafeLoader)
            stage, name = STAGES.get(config["PostProcess"].get("name")), config["Global"]["model_name"]
        except (yaml.YAMLError, KeyError, TypeError, AttributeError) as error:
            raise UsageError(f"{file} needs Global.model_name and PostProcess, as PaddleOCR writes them.") from error
        if stage and not file.with_suffix(".onnx").is_file():
            raise UsageError(f"{file.parent} has no inference.onnx. Use the model's ONNX form.")
        found += [(stage, name, file.parent)] if stage else []
    if sorted(stage for stage, _, _ in found) != sorted(STAGES.values()):
        raise UsageError(
            f"{folders[0]} must hold one folder with a PaddleOCR detector and one with a recogniser, each with "
            f"inference.onnx and inference.yml. It has: {', '.join(name for _, name, _ in found) or 'neither'}."
        )
    return {stage: (name, place) for stage, name, place in sorted(found)}


def _legibility(found: Any) -> float:
    lengths = np.array([len(text) for text in found["rec_texts"]])
    return float(np.dot(lengths, found["rec_scores"]) / max(1, lengths.sum()))


def _lines(
    text: str, score: float, corners: np.ndarray, pieces: list[str], boxes: list[Any], back: Transform
) -> list[list[Word]]:
    """One detected line's words, parted at wide gaps.

    The library's pieces end at every accent and sign, and its boxes are level even where the line is not. So they
    only say how far along the line each character is.
    """
    width, height = np.ptp(corners, axis=0)
    axis = int(height > 1.5 * width)  # the library's own test for a line that runs down
    start, end = corners[0, axis], corners[1 + axis, axis]
    corners = np.roll(corners, -axis, 0)
    length, tall = (np.linalg.norm(corners[corner] - corners[0]) for corner in (1, 3))
    if not text.strip() or end <= start:
        return []
    if "".join(pieces) == text:
        spans = (np.sort(np.asarray(box, float)[[0, 2], axis] - start) / (end - start) for box in boxes)
        middles = np.concatenate([np.linspace(a, b, len(piece)) for (a, b), piece in zip(spans, pieces, strict=True)])
    else:  # right-to-left text, which the library reorders after it has placed the pieces
        middles = 1 - (np.arange(len(text)) + 0.5) / len(text)
    polygon, margin = as_polygon(back(corners)), HALF_CHARACTER * tall / length
    lines: list[list[Word]] = []
    last = -math.inf
    for word in re.finditer(r"\S+", text):
        if len(word[0]) >= 3 and UNKNOWN not in word[0] and not any(map(str.isalnum, word[0])):
            continue  # a rule made of characters
        own = middles[word.start() : word.end()]
        left, right = max(0, own.min() - margin), min(1, own.max() + margin)
        if (left - last) * length > tall:
            lines.append([])
        # The score is the mean over the line's characters, and a word is right only if all of its own are.
        lines[-1].append(Word(word[0], score ** len(word[0]), cut(polygon, float(left), float(right))))
        last = right
    return lines
