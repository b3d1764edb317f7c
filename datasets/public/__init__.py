"""Loaders of public data sets. The sets themselves are not part of the project."""
