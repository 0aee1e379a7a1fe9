"""Scoring, linking and named questions: graph queries with thin typed callers."""
