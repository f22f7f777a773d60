"""What a user can do to their account. The API, the pages and the panel all call these."""
