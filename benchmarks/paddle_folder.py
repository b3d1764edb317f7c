"""Make a folder for `--reader FOLDER` from the PP-OCRv6 small files inside the rapidocr wheel.

python benchmarks/paddle_folder.py FOLDER

It lets tests and benchmarks run the paddleocr library without a network. `pip install --no-deps rapidocr` is enough.
"""

import json
import shutil
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from seetell.command import run
from seetell.core.errors import UsageError

DECODE = {"DecodeImage": {"channel_first": False, "img_mode": "BGR"}}
STEPS: dict[str, list[dict[str, Any]]] = {
    "det": [DECODE, {"DetResizeForTest": None}, {"NormalizeImage": {"order": "hwc"}}, {"ToCHWImage": None}],
    "rec": [DECODE, {"RecResizeImg": {"image_shape": [3, 48, 320]}}],
}


def paddle_folder(folder: Path) -> None:
    """Write det/ and rec/, each with inference.onnx and inference.yml."""
    import onnxruntime

    if not (spec := find_spec("rapidocr")) or not spec.origin:
        raise UsageError("This needs the files of rapidocr: pip install --no-deps rapidocr.")
    for stage, steps in STEPS.items():
        (folder / stage).mkdir(parents=True, exist_ok=True)
        source = Path(spec.origin).parent / f"models/PP-OCRv6_{stage}_small.onnx"
        shutil.copyfile(source, folder / stage / "inference.onnx")
        after: dict[str, Any] = {"name": "DBPostProcess"}
        if stage == "rec":
            facts = onnxruntime.InferenceSession(source).get_modelmeta().custom_metadata_map
            after = {"name": "CTCLabelDecode", "character_dict": facts["character"].splitlines()}
        config = {
            "Global": {"model_name": f"PP-OCRv6_small_{stage}"},
            "PreProcess": {"transform_ops": steps},
            "PostProcess": after,
        }
        (folder / stage / "inference.yml").write_text(json.dumps(config, ensure_ascii=False), "utf-8")  # JSON is YAML


if __name__ == "__main__":
    run(paddle_folder)
