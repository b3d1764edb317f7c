"""STNet ("See then Tell"): from pixels to an answer and its polygon. docs/stnet.md maps the paper to these files."""

FILE = "stnet.json"  # the config, by which a folder is known to hold an STNet
