"""A model in the OpenAI format that repeats the last message, on a loopback port that it prints."""

import asyncio
import contextlib
import json
import re
import subprocess
import sys
import time


class Echo(asyncio.Protocol):
    """No more HTTP than the benchmark needs, so that the server is never the slow part."""

    calls = 0

    def connection_made(self, transport):
        self.transport, self.received = transport, b""

    def data_received(self, data):
        self.received += data
        head, is_whole, body = self.received.partition(b"\r\n\r\n")
        length = re.search(rb"(?i)content-length: *(\d+)", head)
        if not is_whole or (length and len(body) < int(length[1])):
            return
        self.received = b""
        answer = (
            completion(json.loads(body))
            if length
            else {"calls": Echo.calls, "cpu": time.process_time()}
        )
        Echo.calls += bool(length)
        text = json.dumps(answer).encode()
        self.transport.write(
            b"HTTP/1.1 200 OK\r\ncontent-type: application/json\r\ncontent-length: %d\r\n\r\n%s"
            % (len(text), text)
        )


def completion(request):
    message = {"role": "assistant", "content": request["messages"][-1]["content"]}
    return {
        "id": "echo",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {"prompt_tokens": 20, "completion_tokens": 15, "total_tokens": 35},
    }


@contextlib.contextmanager
def echo_model():
    """Serve one from its own process, and give its URL. A GET there gives its calls and CPU."""
    with subprocess.Popen([sys.executable, "-P", __file__], stdout=subprocess.PIPE) as server:
        try:
            yield f"http://127.0.0.1:{int(server.stdout.readline())}/v1"
        finally:
            server.kill()


async def serve():
    server = await asyncio.get_running_loop().create_server(Echo, "127.0.0.1", 0)
    print(server.sockets[0].getsockname()[1], flush=True)
    await server.serve_forever()


if __name__ == "__main__":
    asyncio.run(serve())
