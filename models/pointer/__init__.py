"""The built-in extractor: it picks words and copies them, so it cannot invent a value."""
