"""PaddleOCR as a reader, for scripts that the built-in one does not know."""
