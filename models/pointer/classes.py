"""What a pointer that is trained today can say. A trained one is decoded by the names in its own model.json."""

from seetell.core.schema import DOCUMENT_TYPES, FIELDS, SCHEMA, SUBTYPES, of_kind

NOTHING, CAPTION, CUSTOM = "nothing", "caption.", "custom."
VALUES = tuple(SCHEMA)
# Captions are never given out. Learning them teaches the words that announce each value.
CLASSES = (NOTHING, *VALUES, *(CAPTION + name for name in VALUES))
INDEX = {name: index for index, name in enumerate(CLASSES)}
TYPES = (*DOCUMENT_TYPES, *(f"other.{subtype}" for subtype in SUBTYPES))
NAMES = tuple(name for name in FIELDS if SCHEMA[name].kind == "name")
# A field has one value in a document, so its tokens compete for it in the pick head. Whole names compete as spans.
PICKS = tuple(name for name in FIELDS if name not in NAMES)
SPAN_PARTS = tuple(f"{name}.{part}" for name in NAMES for part in ("first", "inside", "last"))

MONEY, DATES = of_kind("amount"), of_kind("date")
PROSE = of_kind("name", "address") | {"payment_terms", "item.description"}
