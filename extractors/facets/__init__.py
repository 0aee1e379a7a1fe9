"""Facets: classes of whole pictures or of figures, from prompts or from a user's training."""
