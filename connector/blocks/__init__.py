"""A page's headings, paragraphs, lists, tables and notes: their types, how they are stored, and their Markdown."""
