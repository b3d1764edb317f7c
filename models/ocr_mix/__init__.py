"""OCR-Mix, from "HAUR: Human Annotation Understanding and Recognition Through Text-Heavy Images"."""
