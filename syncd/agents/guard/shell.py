"""Splits a line of shell into its plain commands. It expands nothing, and runs nothing.

`shlex` will not do: it reads a here-document or a `$(...)`, such as holds a commit's message, as
more commands.
"""

import re

OPEN = ["("]
CLOSE = [")"]
UNKNOWN = "$"  # Stands in a word for the output of a command.

_TOKEN = re.compile(
    r"""(?P<blank>(?:[ \t\r]|\\\n)+|\#[^\n]*)
      | (?P<here_document>\d*<<-?(?!<))
      | (?P<redirection>\d*(?:<<<|[<>]&|>>|>\||[<>](?!\())|&>>?)
      | (?P<separator>[;&|\n])
      | (?P<bracket>[()])""",
    re.VERBOSE,
)
_WORD_PART = re.compile(
    r"""(?P<substitution>[$<>]\(|`(?>(?:\\.|[^`\\])*)`)
      | (?P<literal>[^\s;&|()<>'"`\\$]+|\$(?!')|[^\S \t\r\n])
      | \\(?P<escaped>.)
      | '(?P<quoted>[^']*)'
      | \$'(?P<ansi>(?>(?:\\.|[^'\\])*))'
      | (?P<quote>")""",
    re.VERBOSE | re.DOTALL,
)
_QUOTED_PART = re.compile(
    r"""(?P<substitution>\$\(|`(?>(?:\\.|[^`\\])*)`)
      | (?P<literal>[^"`\\$]+|\$)
      | \\(?P<escaped>.)
      | (?P<quote>")""",
    re.VERBOSE | re.DOTALL,
)


def split_commands(text: str) -> list[list[str]]:
    """Return the words of each command. OPEN and CLOSE stand for a subshell's brackets.

    What a shell could not read has no commands.
    """
    try:
        return _Scanner(text).read_commands(is_nested=False)
    except (ValueError, RecursionError):
        return []


class _Scanner:
    def __init__(self, text: str) -> None:
        self._text = text
        self._at = 0
        self._delimiters: list[str] = []  # Of the here-documents that begin on the next line.

    def read_commands(self, *, is_nested: bool) -> list[list[str]]:
        """Read to the end, or in a `$(...)` to its closing bracket."""
        commands: list[list[str]] = [[]]
        depth = 0
        while self._at < len(self._text):
            token = self._take(_TOKEN)
            if token is None:
                commands[-1].append(self._read_word())
            elif token["here_document"]:
                self._delimiters.append(self._read_operand())
            elif token["redirection"]:
                self._read_operand()
            elif token["separator"]:
                commands.append([])
                if token[0] == "\n":
                    self._skip_here_documents()
            elif token["bracket"]:
                if is_nested and token[0] == ")" and depth == 0:
                    break
                depth += 1 if token[0] == "(" else -1
                commands += [[token[0]], []]
        return [words for words in commands if words]

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self._text, self._at)
        if match:
            self._at = match.end()
        return match

    def _read_operand(self) -> str:
        while self._text.startswith((" ", "\t"), self._at):
            self._at += 1
        return self._read_word()

    def _read_word(self) -> str:
        start = self._at
        parts = []
        is_quoted = False
        while True:
            part = self._take(_QUOTED_PART if is_quoted else _WORD_PART)
            if part is None:
                break
            if part["quote"]:
                is_quoted = not is_quoted
            elif part["substitution"]:
                parts.append(UNKNOWN)
                if part[0].endswith("("):
                    self.read_commands(is_nested=True)
            elif part["escaped"] != "\n":
                parts.append(part[str(part.lastgroup)])
        if is_quoted or self._at == start:
            raise ValueError("a quote is not closed, or a word is missing")
        return "".join(parts)

    def _skip_here_documents(self) -> None:
        while self._delimiters and self._at < len(self._text):
            end = self._text.find("\n", self._at)
            if end < 0:
                end = len(self._text)
            if self._text[self._at : end].strip() == self._delimiters[0]:
                del self._delimiters[0]
            self._at = end + 1
