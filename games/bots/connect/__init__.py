"""`kariba connect`: plays on a server as any client would, with moves from a program."""
