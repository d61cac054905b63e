"""Reading who may open the files of a source."""
