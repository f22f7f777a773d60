"""Running a site: doctor, health, pruning, backup and monitoring."""
