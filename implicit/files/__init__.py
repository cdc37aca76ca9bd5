"""Writing to disk: one atomic write, one lock, and one record of which files are ours."""
