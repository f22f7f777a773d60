"""Parts that know nothing of accounts or of Kariba."""
