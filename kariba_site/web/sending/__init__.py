"""What happens to every form that is sent: it acts once, and what was typed is not lost."""
