"""The encoder: its weights, its layers, and what makes them quick."""
