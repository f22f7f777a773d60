"""How large clubs may grow. `/server` and docs/clients/clubs.md state the same."""

CLUBS_FOR_A_USER = 50
MEMBERS = 1000
BARS = 1000
