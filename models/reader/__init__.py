"""The built-in reader: a line detector and a CTC recogniser for Latin scripts."""
