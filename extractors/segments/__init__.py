"""Cuts figures out of pages and paintings, grades them, and puts them in order."""
