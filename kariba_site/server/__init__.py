"""The processes behind `kariba serve`, and the path from a socket to Django."""
