"""Later stages: slow work that improves pages which are already searchable."""
