"""Table images with their cells: generated, or from PubTables-1M, PubTabNet and iFLYTAB."""

from seetell.datasets.tables.generate import generate_table
from seetell.datasets.tables.iflytab import load_iflytab
from seetell.datasets.tables.pubtables1m import load_pubtables1m
from seetell.datasets.tables.pubtabnet import load_pubtabnet
from seetell.datasets.tables.sources import find_tables, load_tables
from seetell.datasets.tables.table import Cell, Stored, Table

__all__ = [
    "Cell", "Stored", "Table", "find_tables", "generate_table", "load_iflytab", "load_pubtables1m", "load_pubtabnet",
    "load_tables",
]  # fmt: skip
