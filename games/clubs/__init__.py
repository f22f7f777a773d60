"""Clubs: people who meet at their own tables, with their own standings."""
