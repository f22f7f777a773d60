"""Proving who is calling: passwords, the second factor, tokens and tickets."""
