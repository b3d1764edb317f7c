"""What a token can be. The order is part of the weights' format."""

from seetell.core.schema import FIELDS, ITEM_COLUMNS, TAX_COLUMNS

NOTHING = "nothing"
VALUES = (*FIELDS[:28], *(f"item.{column}" for column in ITEM_COLUMNS), *(f"tax.{column}" for column in TAX_COLUMNS))
# Captions are never given out. Learning them teaches the words that announce each value.
CLASSES = (NOTHING, *VALUES, *(f"caption.{name}" for name in VALUES))
INDEX = {name: index for index, name in enumerate(CLASSES)}
