"""Emile."""
