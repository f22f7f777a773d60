"""The two database backends, and their timeouts."""
