"""Players that are programs. A bot is given one seat's view, and nothing else."""
