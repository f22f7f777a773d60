"""Rate limits: their sizes, what each operation costs, and the counters."""
