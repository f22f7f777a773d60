"""Clearing up: many actions ordered at once, previewed, stored, carried out and undone."""
