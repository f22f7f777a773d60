"""HTTP that retries as docs/clients/guide.md says, but never waits for more than a second."""

import asyncio
import json
import random
from collections import Counter

ANSWER_SECONDS = 15
LONGEST_WAIT = 1
RETRIED = {"no answer", 429, 500, 502, 503, 504}


class Client:
    """Each attempt goes to either web server, as behind a load balancer."""

    def __init__(self, ports, outcomes: Counter):
        self.ports, self.outcomes, self.lines = ports, outcomes, {}

    def close(self):
        for _, writer in self.lines.values():
            writer.close()

    async def call(self, method, path, token, body=None, key=None):
        """The status and body of the first answer that is final."""
        data = b"" if body is None else json.dumps(body).encode()
        once = f"Idempotency-Key: {key}\r\n" if key else ""
        request = (
            f"{method} /api/v1{path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{once}"
            f"Authorization: Bearer {token}\r\nContent-Length: {len(data)}\r\n\r\n"
        ).encode() + data
        wait = 0.02
        while True:
            status, answer = await self._attempt(random.choice(self.ports), request)
            self.outcomes[status] += 1
            if status not in RETRIED:
                return status, json.loads(answer)
            wait = LONGEST_WAIT if status in (429, 503) else min(2 * wait, LONGEST_WAIT)
            await asyncio.sleep(wait * random.uniform(0.5, 1))

    async def _attempt(self, port, request):
        try:
            async with asyncio.timeout(ANSWER_SECONDS):
                return await self._exchange(port, request)
        except (OSError, EOFError):
            if port in self.lines:
                self.lines.pop(port)[1].close()
            return "no answer", b""

    async def _exchange(self, port, request):
        if port not in self.lines:
            self.lines[port] = await asyncio.open_connection("127.0.0.1", port)
        reader, writer = self.lines[port]
        writer.write(request)
        head = (await reader.readuntil(b"\r\n\r\n")).lower()
        length = int(head.split(b"content-length: ")[1].split(b"\r")[0])
        return int(head[9:12]), await reader.readexactly(length)
