"""Drawing text and pages, with a polygon for each word."""
