"""Answers questions about a document by their meaning, and lists its captions with their values."""
