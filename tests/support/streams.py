"""Reading Server-Sent Events from a real server, as a browser would."""

import json
from contextlib import contextmanager


class Listener:
    def __init__(self, response):
        self.response = response
        self.last_id = None
        self.lines = response.iter_lines()

    def __iter__(self):
        return self

    def __next__(self):
        """The next message's data. It fails after some heartbeats, and so never waits for ever."""
        comments = 0
        for line in self.lines:
            name, _, value = line.partition(": ")
            if name == "id":
                self.last_id = value
            if name == "data":
                return json.loads(value)
            comments += line.startswith(":")
            assert comments < 4, "the stream stays open, and has no news"
        raise StopIteration

    def until(self, seq):
        found = [next(self)]
        while found[-1]["seq"] < seq:
            found.append(next(self))
        return found


@contextmanager
def listen(server, path, headers=None, **params):
    with server.http.stream("GET", f"/api/v1{path}", headers=headers, params=params) as response:
        assert response.status_code == 200, response.read()
        yield Listener(response)
