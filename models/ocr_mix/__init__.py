"""OCR-Mix, from "HAUR: Human Annotation Understanding and Recognition Through Text-Heavy Images"."""

from pathlib import Path

from seetell.models.runtime import locate

CONFIG = "ocr-mix.json"  # the file by which its folder is known


def folder_of(model: str) -> Path:
    """The shipped model's name has a hyphen, which its package cannot."""
    return locate("ocr_mix" if model == "ocr-mix" else model)
