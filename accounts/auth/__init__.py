"""Credentials: password hashing, the second factor, tokens, tickets and registration codes."""
