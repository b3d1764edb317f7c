"""Changes that make a clean document look printed, scanned, photographed or misread."""
