"""Questions about documents, with their answers: written by people or models, and drawn from paraphrases."""
