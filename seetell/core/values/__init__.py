"""From printed text to normalised values. What differs by country or language is in `core/data/`."""
