"""Result types, geometry, document loading, value parsing, checks, metrics and storage."""
