"""The splitter, which finds where one document ends and the next begins. docs/splitting.md describes it for users."""
