"""What an operator sees of a running site: request ids, logs and metrics."""
