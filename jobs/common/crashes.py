"""When a document that keeps killing its worker is given up."""

from seetell.core.result import Failure

STRIKES = 3  # deaths with one document in hand; fewer may be bad luck, such as a spot machine taken back
CRASHED = Failure(code="crashed", message=f"The worker died or froze on this document {STRIKES} times.")
