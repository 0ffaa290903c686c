"""What commands share in parsing: common options, and what Tab offers."""

import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

Decorated = TypeVar("Decorated", bound=Callable[..., Any])
Completer = Callable[[click.Context, click.Parameter, str], list[Any]]


def complete_names(*kinds: str) -> Completer:
    """Have Tab offer the names of these kinds. Those of a `case` come after SUITE/."""

    def complete(context: click.Context, _: click.Parameter, prefix: str) -> list[str]:
        from syncd.cli.completion_names import list_cases, list_names

        if "case" in kinds and "/" in prefix:
            names = list_cases(context.obj.folder, prefix.partition("/")[0])
        else:
            names = list_names(context.obj.folder, kinds)
        return [name for name in names if name.startswith(prefix)]

    return complete


def complete_words(*words: str) -> Completer:
    """Have Tab offer `words`, for a value that takes other spellings and so is no click.Choice."""
    return lambda _context, _parameter, prefix: [word for word in words if word.startswith(prefix)]


def complete_files(*_: object) -> "list[CompletionItem]":
    from click.shell_completion import CompletionItem

    return [CompletionItem("", type="file")]


def complete_folders(*_: object) -> "list[CompletionItem]":
    from click.shell_completion import CompletionItem

    return [CompletionItem("", type="dir")]


def _set_folder(context: click.Context, _: click.Parameter, folders: tuple[str, ...]) -> None:
    if context.resilient_parsing:  # The line is being completed, so no shell has expanded it.
        folders = tuple(map(os.path.expanduser, folders or ()))
    if folders and context.obj:
        context.obj.folder = os.path.join(context.obj.folder, *folders)


def _set_json(context: click.Context, _: click.Parameter, is_given: bool) -> None:
    if is_given and context.obj:
        context.obj.as_json = True


_folder_option = click.option(
    "-C",
    "folder",
    metavar="DIR",
    multiple=True,
    expose_value=False,
    callback=_set_folder,
    shell_complete=complete_folders,
    help="Run as if in DIR.",
)
_json_option = click.option(
    "--json",
    is_flag=True,
    is_eager=True,  # So that it is known by the time --version prints.
    expose_value=False,
    callback=_set_json,
    help="Print one JSON value.",
)
project_option = click.option(
    "--project",
    metavar="NAME",
    help="The project. The default is SYNCD_PROJECT, or else this worktree's own.",
)
worktree_option = click.option(
    "--worktree", is_flag=True, help="Read definitions from the work tree, not from HEAD."
)


def set_option(help_text: str) -> Callable[[Decorated], Decorated]:
    """Add --set K=V, whose values go to the parameter `pairs`."""
    return click.option("--set", "pairs", metavar="K=V", multiple=True, help=help_text)


def subjects_option(help_text: str) -> Callable[[Decorated], Decorated]:
    """Add --with NAME, whose values go to the parameter `subjects`."""
    return click.option(
        "--with",
        "subjects",
        metavar="NAME",
        multiple=True,
        shell_complete=complete_names("subject"),
        help=help_text,
    )


def format_option(*others: str, help_text: str) -> Callable[[Decorated], Decorated]:
    """Add --format, which is `text` or one of `others`, and goes to `output_format`."""
    choices = click.Choice(["text", *others])
    return click.option("--format", "output_format", type=choices, default="text", help=help_text)


def common_options(function: Decorated) -> Decorated:
    return _folder_option(_json_option(function))


def with_console(function: Callable[..., None]) -> Callable[..., None]:
    """Add -C and --json, and pass the Console first. It goes last among a command's decorators."""
    return common_options(click.pass_obj(function))
