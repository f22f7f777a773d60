"""The `hard` bot: it guesses the other hands, looks ahead in each guess, and judges the result."""
