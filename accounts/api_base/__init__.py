"""What every endpoint is built on: its token, scope, rate limits and idempotency key."""
