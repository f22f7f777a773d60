"""What needs both an account and its matches."""
