"""Kombu's Redis transport, with queues that stay short while no worker runs.

A message only says "do what is due", and beat soon repeats it, so the oldest can be dropped.
"""

from typing import Any

from kombu.transport import redis

LONGEST_QUEUE = 20


class Channel(redis.Channel):
    def _put(self, queue: str, message: dict[str, Any], **options: Any) -> None:
        super()._put(queue, message, **options)
        with self.conn_or_acquire() as client:
            # Kombu pushes at the head, and does not add the prefix for this command.
            client.ltrim(f"{self.global_keyprefix}{queue}", 0, LONGEST_QUEUE - 1)


class Transport(redis.Transport):
    Channel = Channel
