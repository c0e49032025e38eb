"""`evaluate` against a mock server on localhost: 1,144 prompts of 6 kB, 32 at once, 200 ms for each reply.

python benchmarks/client.py
"""

import asyncio
import json
import math
import multiprocessing
import re
import resource
import socket
import time
from tempfile import TemporaryDirectory

import pandas as pd

USERS = 286
CONCURRENCY = 32
LATENCY = 0.2  # seconds
BODY = json.dumps({"choices": [{"message": {"content": "[[5]]"}, "finish_reason": "stop"}]}).encode()


async def answer(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
    try:
        while head := await reader.readuntil(b"\r\n\r\n"):
            await reader.readexactly(int(re.findall(rb"(?i)content-length: (\d+)", head)[0]))
            await asyncio.sleep(LATENCY)
            writer.write(
                b"HTTP/1.1 200 OK\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s" % (len(BODY), BODY)
            )
    except asyncio.IncompleteReadError:
        writer.close()


def serve(listener: socket.socket) -> None:
    async def forever() -> None:
        await (await asyncio.start_server(answer, sock=listener)).serve_forever()

    asyncio.run(forever())


if __name__ == "__main__":
    with socket.create_server(("127.0.0.1", 0)) as listener, TemporaryDirectory(dir=".") as folder:
        multiprocessing.Process(target=serve, args=(listener,), daemon=True).start()
        from mbtilib import evaluate

        corpus = pd.DataFrame({"posts": [[f"mock user {n} " + "word " * 56] * 20 for n in range(USERS)]})
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/v1"
        start = time.perf_counter()
        run = evaluate(model="mock", base_url=url, corpus=corpus, concurrency=CONCURRENCY, out=folder)
        took = time.perf_counter() - start
        ideal = math.ceil(len(run.table) / CONCURRENCY) * LATENCY
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10
        print(
            f"{run.usage['new']:,} requests in {took:.2f} s, {took / ideal:.2f} times the ideal {ideal:.1f} s; "
            f"{memory} MB"
        )
