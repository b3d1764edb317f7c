"""Invented business documents in HTML, with every value tagged, and the steps that make training data of them."""
