"""STNet ("See then Tell"): from pixels to an answer and its polygon. docs/stnet.md maps the paper to these files."""
