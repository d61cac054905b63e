"""The query language, which both indexes share: what a word is, what a query says, and where it matches a text."""
