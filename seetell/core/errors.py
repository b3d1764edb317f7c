"""The two ways in which work is refused."""


class DocumentError(Exception):
    """One document cannot be read. It becomes a failed result, and the others are still done."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(code, message)
        self.code, self.message = code, message

    def __str__(self) -> str:
        return self.message


class UsageError(ValueError):
    """The call itself is wrong. The message says what to do, and commands exit with status 2."""
