"""OCR-Mix, from "HAUR: Human Annotation Understanding and Recognition Through Text-Heavy Images"."""

CONFIG = "ocr-mix.json"  # the file by which its folder is known
