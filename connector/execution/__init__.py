"""Executing tasks in processes that may hang, die or run out of memory."""
