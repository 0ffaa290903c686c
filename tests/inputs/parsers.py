"""Each of syncd's own parsers of text, with a sound sample and the errors that it may raise."""

from collections.abc import Callable
from contextlib import suppress
from json import JSONDecodeError
from typing import NamedTuple

from syncd.agents.guard.calls import explain_persons_call, list_plain_calls
from syncd.core.definitions.conditions.parse_map import parse_condition
from syncd.core.definitions.conditions.parse_text import ConditionError
from syncd.core.definitions.instructions import generated, mentions
from syncd.core.definitions.instructions.globs import convert_glob
from syncd.core.definitions.instructions.kinds import read_instruction_file
from syncd.core.definitions.instructions.section import strip_init_section
from syncd.core.definitions.libraries import manifest, shell_scripts
from syncd.core.definitions.scopes import Scope, can_be_matched
from syncd.core.formats.jsonc import Jsonc
from syncd.core.formats.problems import Unreadable
from syncd.core.formats.thinking import split_thinking
from syncd.core.formats.toml_edit import Toml
from syncd.core.formats.yaml.loose import scan_loosely


class Parser(NamedTuple):
    read: Callable[[str], object]
    sample: str
    errors: tuple[type[Exception], ...] = ()

    def try_text(self, text):
        with suppress(*self.errors):
            self.read(text)


def read_rule(text):
    return read_instruction_file(".cursor/rules/a.mdc", text).summary


def read_markdown(text):
    mentions.list_links(text)
    mentions.list_imports(text)
    mentions.strip_comments(text)
    generated.strip_generated(text)
    generated.is_file_edited(text)
    strip_init_section(text)


def edit_jsonc(text):
    settings = Jsonc(text)
    settings.put(["hooks", "Stop", len(settings.get_list("hooks", "Stop"))], {"command": "syncd"})
    settings.put(["new"], 1)
    assert Jsonc(settings.text).get("new") == 1
    settings.remove(["hooks"])


def edit_toml(text):
    settings = Toml(text)
    settings.put(["servers", "syncd", "args"], ["mcp"])
    settings.put(["names", len(settings.get_list("names"))], "b")
    assert Toml(settings.text).get("servers", "syncd", "args") == ["mcp"]


def read_command(text):
    return [(explain_persons_call(call), call.project) for call in list_plain_calls(text, "/repo")]


def read_library_script(text):
    shell_scripts.list_scripts_in_code(text)
    assert shell_scripts.rewrite_words(text, str) == text


def match_glob(text):
    return Scope(filter(can_be_matched, convert_glob(text, "web"))).allows("web/src/a.ts")


RULE = """\
---
description: "Style: short" # why
globs: **/*.{ts,tsx}, [ab]*.py
paths:
  - 'src/**'
name: >
  style
alwaysApply: false
---
# Style
"""
MARKDOWN = """\
See [the guide](docs/a.md#top "Guide"), @docs/b\\ c.md and `@code`.
<!-- a remark -->
[name]: <docs/d.md>
```sh
@not/this
```
""" + generated.mark_section("Text.\n", ["codex"])
JSONC = '{\n  // Why.\n  "hooks": {"Stop": [{"a": 1.5},], /* and */ "b": null}, // So.\n}\n'
TOML = 'names = ["a"] # Why.\ntext = """\n[x]\n"""\n\n[servers]\nsyncd = {args = [1.5]}\n[[y]]\n'
COMMAND = """\
cd ~/a && (A=1 uv run syncd trust --project=b 2>&1) | git -C c commit -nm "$(cat <<'END'
text `x`
END
)" $'a\\n' # Why.
"""
YAML = (
    "steps:\n  - {id: a, when: \"b > 1\"}\n  - id: 'c' # Why.\n    text: |\n      d\n    e: [f,\n"
)
MANIFEST = manifest.build_copy(manifest.Settings(), {"a": b""}).files[manifest.MANIFEST_FILE]

PARSERS = {
    "condition": Parser(
        lambda text: parse_condition(text).holds({"a": 1, "b": "x"}),
        "a >= 1.5 and not (b in ['x', \"y\", 2] or c != true)",
        (ConditionError,),
    ),
    "front matter": Parser(read_rule, RULE),
    "TOML command": Parser(
        lambda text: read_instruction_file(".gemini/commands/a.toml", text).summary,
        'description = "Review"\nprompt = """\nReview it.\n"""\n',
        (Unreadable,),
    ),
    "Markdown": Parser(read_markdown, MARKDOWN),
    "JSONC": Parser(edit_jsonc, JSONC, (JSONDecodeError,)),
    "TOML": Parser(edit_toml, TOML, (ValueError,)),
    "agent's command": Parser(read_command, COMMAND),
    "library's script": Parser(read_library_script, 'A=1 ./a.sh "$(b.sh `c`)" && cd d\n# Why.\ne'),
    "glob": Parser(match_glob, "!./src/**/[a-c]*.{ts,{js,jsx}}"),
    "half-typed YAML": Parser(scan_loosely, YAML),
    "thinking": Parser(split_thinking, '<think>\nWhy.\n</think>\n{"a": "<thinking>"}'),
    "manifest": Parser(
        lambda text: manifest.read_manifest(text.encode(errors="surrogatepass")), MANIFEST.decode()
    ),
}
