"""Scoring against labelled sets. Each set's module turns its labels into cases, which judge their own results."""
