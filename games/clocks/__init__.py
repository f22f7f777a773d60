"""Time in a match: timeouts, vacation, outages, and the sweep that acts on them."""
