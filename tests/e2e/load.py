"""load.py PORT SECONDS: 200 clients on loopback, with good and bad requests. Prints each status's count."""

import asyncio
import collections
import json
import random
import sys
import time

port, seconds = int(sys.argv[1]), float(sys.argv[2])
statuses = collections.Counter()


def request(path, body=None, length=None):
    head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n"
    head += f"Content-Type: application/json\r\nContent-Length: {length or len(body or '')}\r\n\r\n"
    return (head + (body or "")).encode()


PAPER = json.dumps({"paper": {"name": "a.txt", "mimeType": "text/plain", "base64": "dCg5KSA9IDIuMQ=="}})
REQUESTS = [
    request("/"),
    request("/api/health"),
    request("/api/audits/demo", ""),
    request("/api/audits/demo/stream", ""),
    request("/api/claims/extract", PAPER),
    request("/api/claims/extract", "[" * 100_000),
    request("/api/claims/extract", "{", 10**9),
    request("/api/claims/extract", "{", 500),
    request("/api/packages", "PK"),
    b"\x00\xff nonsense\r\n\r\n",
]


async def client(seed):
    draws, end = random.Random(seed), time.monotonic() + seconds
    while time.monotonic() < end:
        try:
            reader, writer = await asyncio.open_connection("127.0.0.1", port)
            writer.write(draws.choice(REQUESTS))
            # Some leave before the answer has ended.
            reply = await asyncio.wait_for(reader.read(-1 if draws.random() < 0.7 else 20), 2)
            statuses[reply[9:12].decode()] += 1
        except (asyncio.TimeoutError, OSError):
            statuses["none"] += 1
        writer.close()
        await asyncio.sleep(draws.random() / 5)


async def main():
    await asyncio.gather(*map(client, range(200)))


asyncio.run(main())
print(json.dumps(statuses))
