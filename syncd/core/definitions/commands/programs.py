"""What is known of programs. One that is not named here is read with suspicion."""

import re
from typing import NamedTuple


class Language(NamedTuple):
    """An interpreter. It runs the word after a `code_option`, or else a script."""

    names: str
    code_option: str
    has_options_after_code: bool = True


class Wrapper(NamedTuple):
    """A program that runs the command in its later arguments."""

    names: str
    subcommands: str = ""  # If it has any, only these run a command.
    operands: int = 0  # How many come before the command, such as a host or an image.
    joins_words: bool = False  # It hands them to a shell as one line.


SHELL = Language(
    r"(r?ba|a|da|z|[mo]?k|pdk|lk|fi|t?c|ya|po|hu|o|xon|elvi)?sh|nu",
    r"-[a-zA-Z]*[cC][a-zA-Z]*|--(init-)?commands?",
    has_options_after_code=False,
)
PYTHON = Language(r"i?python|pythonw|pypy|py", r"-[a-zA-Z]*c", has_options_after_code=False)
LANGUAGES = (
    SHELL,
    PYTHON,
    Language(r"node(js)?|bun|deno|tsx|ts-node|zx", r"-[ep]+|--eval|--print|eval"),
    Language(r"perl|j?ruby|raku|lua(jit)?|rscript|julia|osascript|elixir|groovy", r"-\w*[eE]"),
    Language(r"php", r"-[a-z]*[rBRE]|--run|--process-\w+"),
    Language(r"tclsh|wish|expect|guile", r"-c"),
)
WRAPPERS = (
    Wrapper(r"env|sudo|doas|pkexec|g?timeout|time|nice|ionice|nohup|setsid|stdbuf|chrt|taskset"),
    Wrapper(r"xargs|busybox|toybox|strace|ltrace|valgrind|unshare|nsenter|setpriv|prlimit|bwrap"),
    Wrapper(r"firejail|fakeroot|xvfb-run|systemd-run|caffeinate|cross-env|dotenv|npx|bunx|uvx"),
    # A shell's own words.
    Wrapper(r"exec|command|builtin|export|local|declare|if|then|elif|else|while|until|do|!|\{"),
    Wrapper(r"flock|chroot|gosu|su-exec", operands=1),
    Wrapper(r"uv|poetry|pipenv|pipx|pdm|hatch|rye|pixi|conda|(micro)?mamba|coverage", "run"),
    Wrapper(r"npm|pnpm|yarn|bundle|mise|asdf|rbenv|pyenv", "exec|x|dlx"),
    Wrapper(r"docker(-compose)?|podman|nerdctl|kubectl", "run|exec", operands=1),
    Wrapper(r"ssh|su|runuser|sg", operands=1, joins_words=True),
    Wrapper(r"watch|parallel|script|hyperfine|concurrently|nix-shell|tmux", joins_words=True),
    Wrapper(r"pwsh|powershell|cmd|wsl", joins_words=True),
)

# These run none of their arguments.
READS_DATA = r"echo|printf|test|\[\[?|[ef]?grep|rg|cat|ls|wc|head|tail|cut|diff|cmp|touch|pytest"
# The first operand of these is a program, and the later ones are files.
FILTERS = r"[gmn]?awk|g?sed"
_MAKE = r"([gbnpd]|gnu|bsd|re|color|mingw32-)?make"
# These expand every argument, and put it into commands.
EXPANDS_ARGUMENTS = rf"{_MAKE}|just|rake|(go-)?task"
# These do so with the variables of their environment too, or start a program that does.
EXPANDS_ENVIRONMENT = rf"{EXPANDS_ARGUMENTS}|cmake"
# These write their input to a file.
WRITES_INPUT = r"tee|dd|sponge"
# Any argument of these may be code.
RUNS_ARGUMENTS = (
    r"eval|trap|alias|source|\.|read|unset|iex|invoke-expression"
    r"|timeit|pdb|runpy|sqlite|gdb|n?vim?|ex|emacs"
)
# These hand what follows `--` to another program, as its options.
FORWARDS_OPTIONS = r"npm|pnpm|yarn|cargo"

# After one of these a wrapper takes a command line, or runs something other than its command.
WRAPPER_CODE_OPTION = r"-[a-z]*[cS]|--s(p[a-z-]*)?|--call|--run|(?i:/[ck]|--?com[a-z]*)"
WRAPPER_OPAQUE_OPTION = r"--(entrypoint|shell-mode|split-string|call|command)(=.*)?|-[a-z]*S.+"
# Whatever the program, the value of one of these is probably run.
LIKELY_CODE_OPTION = r"-[eilux]*[ce][eilux]*"
NAMED_CODE_OPTION = r"--?([\w=-]*[=-])?(command|cmd|eval|exec|execute|rsh|(upload|receive)-pack)"
# Programs run or load what these variables hold.
CODE_VARIABLE = (
    r"(\w*_)?(SHELL|PAGER|EDITOR|COMMAND|CMD|OPTIONS)|\w*(OPTS?|FLAGS)"
    r"|PATH|ENV|PS4|CC|HOME|ZDOTDIR|(BASH|LD|DYLD|GIT)_\S+|(PYTHON|PERL|RUBY|LUA)\w+"
)
# Signs that a program runs text which it is given.
EVALUATES = re.compile(
    r"\b(eval|exec|execSync|exec[lv]p?e?|system|popen|getoutput|shell_exec|passthru|Function|instance_eval"
    r"|__import__|import_module|runIn\w+|qx)\b|\bshell\s*[=:]\s*[Tt]rue|\|\s*getline|<>|%x\W"
)
# The same for a shell. Arithmetic counts, since bash runs the `$(...)` in `a[$(...)]`.
SHELL_EVALUATES = re.compile(
    r"\b(eval|let)\b|\(\(|\[\[.* -(eq|ne|[lg][te]) |\b(declare|local) -i|(test|printf|\[) -v \"?\0"
)

SCRIPT_ENDINGS = (".py", ".sh", ".bash", ".js", ".mjs", ".cjs", ".ts", ".rb", ".pl")

_VERSION_AND_ENDING = re.compile(r"(-?[0-9][0-9.]*[a-z]?)?(\.(exe|cmd|bat))?(@.*)?$")


def is_program(names: str, word: str) -> bool:
    """Return whether a word is one of these programs, whatever its folder and its version."""
    file = word[-200:].replace("\\", "/").rpartition("/")[2].lower()
    return bool(re.fullmatch(names, _VERSION_AND_ENDING.sub("", file, count=1)))


def find_language(word: str) -> Language | None:
    return next((language for language in LANGUAGES if is_program(language.names, word)), None)


def find_wrapper(word: str) -> Wrapper | None:
    return next((wrapper for wrapper in WRAPPERS if is_program(wrapper.names, word)), None)


def is_known(word: str) -> bool:
    return is_program(f"{READS_DATA}|git", word) or runs_code(word) or bool(find_wrapper(word))


def runs_code(word: str) -> bool:
    """Return whether a word is a program that runs code, and is unlikely to be anything else."""
    names = f"{FILTERS}|{_MAKE}|ssh|su|pwsh|powershell"
    return bool(find_language(word)) or is_program(names, word)
