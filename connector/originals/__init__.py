"""Finding, unpacking and drawing a file that is in the index."""
