"""Results as people read them: figures, one HTML page, and the files of a saved run."""
