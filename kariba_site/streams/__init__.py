"""Server-Sent Events.

Django checks a request for a stream as it would any other (`api`), and puts an `Admission` in a
header of its response. `app` then keeps the connection open on the event loop, and one thread
(`poller`) runs the `feed`, which reads `changes` and `snapshots` and calls the `writers`.
"""
