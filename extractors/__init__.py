"""Pixels or text in, observations out. Nothing here knows a store."""
