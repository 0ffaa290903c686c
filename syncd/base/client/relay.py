"""What the thin client and the daemon say to each other: a whole command line, and its output.

It is not JSON, since loading `json` would take most of the thin client's time.
"""

import os

MARK = b"\0"  # Begins each of these messages, and no JSON.
STDOUT = 1
STDERR = 2

# The caller's variables that the daemon is told. It declines a call that reads any other.
VARIABLES = (
    "CLAUDE_CODE_SESSION_ID",
    "COPILOT_AGENT_PROMPT",
    "COPILOT_CLI",
    "GIT_DIR",
    "GIT_WORK_TREE",
    "HOME",
    "NO_COLOR",
    "SYNCD_PROJECT",
    "SYNCD_RUN",
)

Output = list[tuple[int, bytes]]  # What to write, in order, each with its file descriptor.


class Request:
    def __init__(
        self,
        *,
        arguments: list[str],
        folder: str,
        environment: dict[str, str],
        terminals: list[int],
        process: int,
        parent: int,
        stdin: bytes,
    ) -> None:
        self.arguments = arguments
        self.folder = folder
        self.environment = environment
        self.terminals = terminals  # Those of STDOUT and STDERR that are one.
        self.process = process
        self.parent = parent
        self.stdin = stdin


def encode_request(request: Request) -> bytes:
    return _pack(
        [
            _pack_texts(request.arguments),
            _pack_texts([f"{name}={value}" for name, value in request.environment.items()]),
            _pack_texts([request.folder, str(request.process), str(request.parent)]),
            bytes(request.terminals),
            request.stdin,
        ]
    )


def decode_request(message: bytes) -> Request:
    arguments, environment, origin, terminals, stdin = _unpack(message)
    folder, process, parent = _unpack_texts(origin)
    return Request(
        arguments=_unpack_texts(arguments),
        folder=folder,
        environment=dict(pair.split("=", 1) for pair in _unpack_texts(environment)),
        terminals=list(terminals),
        process=int(process),
        parent=int(parent),
        stdin=stdin,
    )


def encode_reply(exit_code: int, output: Output) -> bytes:
    return _pack([bytes([exit_code]), *(bytes([stream]) + text for stream, text in output)])


def decode_reply(message: bytes) -> tuple[int, Output]:
    """Return the exit code and the output. Raises ValueError if the daemon has declined."""
    exit_code, *pieces = _unpack(message)
    return exit_code[0], [(piece[0], piece[1:]) for piece in pieces]


def _pack(fields: list[bytes]) -> bytes:
    return MARK + b"".join(len(field).to_bytes(4) + field for field in fields)


def _unpack(message: bytes) -> list[bytes]:
    if not message.startswith(MARK):
        raise ValueError("not a relayed message")
    fields = []
    end = len(MARK)
    while end < len(message):
        start = end + 4
        end = start + int.from_bytes(message[end:start])
        fields.append(message[start:end])
    return fields


def _pack_texts(texts: list[str]) -> bytes:
    return _pack([os.fsencode(text) for text in texts])


def _unpack_texts(message: bytes) -> list[str]:
    return [os.fsdecode(field) for field in _unpack(message)]
