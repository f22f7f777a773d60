"""The rules of Kariba as pure functions: no clock, no randomness, no I/O.

`rules` decides which events follow from a request, `replay` applies events to get the next state,
and `view` turns either into what one seat may see.
"""
