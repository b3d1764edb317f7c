"""The recogniser that takes over from the reader's own on pages in Greek, Cyrillic or Vietnamese."""
