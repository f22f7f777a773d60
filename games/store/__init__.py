"""A match in the database: its log, the columns that index it, and their locks."""
