"""Rate limits: their sizes, the rules for what counts, and the counters."""
