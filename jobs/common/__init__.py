"""What the jobs and the server share: a destination's lease, progress reports, and limits on a document."""
