"""Leagues and tournaments that run themselves. `pairing`, `tables` and `lengths` are pure."""
