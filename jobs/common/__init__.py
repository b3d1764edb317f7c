"""What the bulk job, the question-writing job and the server share."""
