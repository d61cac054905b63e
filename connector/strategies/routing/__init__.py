"""Sending each file to a strategy, by rules and presets."""
