"""Fitting the extractors' weights."""
