"""What surrounds every page: its frame, middleware, errors, live updates and installing."""
