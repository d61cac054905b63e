"""What a word is, in every script: one definition for indexing, querying and marking."""
