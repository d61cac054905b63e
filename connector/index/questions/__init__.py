"""Ranking pages for a question. An index supplies candidates and counts, so both indexes give the same order."""
