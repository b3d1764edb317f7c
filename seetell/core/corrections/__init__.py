"""What a person changes in a result, and the result that follows from it."""

from seetell.core.corrections.apply import apply_correction
from seetell.core.corrections.correction import Correction, CorrectionError, Entry, Problem, RowCorrection

__all__ = ["Correction", "CorrectionError", "Entry", "Problem", "RowCorrection", "apply_correction"]
