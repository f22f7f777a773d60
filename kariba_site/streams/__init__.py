"""Server-Sent Events.

Django admits a stream as it would any request (`api`), and leaves a `Grant` on its answer. `app`
then keeps the connection on the event loop, and one thread (`poller`) runs the `feed` for them all.
"""
