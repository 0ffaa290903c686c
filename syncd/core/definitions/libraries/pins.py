"""Where a library's copy lies, and what its definitions are called."""

from collections.abc import Container, Iterable

LIBRARIES_FOLDER = "libraries"


def library_folder(library: str) -> str:
    return f"{LIBRARIES_FOLDER}/{library}"


def find_library(pinned: Container[str], file: str) -> str | None:
    """Return the library whose copy holds a file. A folder with no pin is the user's own."""
    top, _, rest = file.partition("/")
    library = rest.partition("/")[0]
    return library if top == LIBRARIES_FOLDER and library in pinned else None


def exclude_libraries(pinned: Iterable[str]) -> list[str]:
    """Return the patterns that keep a repository's `include` out of its libraries."""
    return [f"!/{library_folder(library)}/**" for library in pinned]


def split_name(name: str) -> tuple[str, str]:
    """Split LIBRARY.NAME. The library is empty for one of the repository's own definitions."""
    library, _, own_name = name.rpartition(".")
    return library, own_name


def drop_library(name: str) -> str:
    return split_name(name)[1]


def qualify_name(name: str, user: str) -> str:
    """Return the full name of what the definition `user` calls `name`.

    A library's definition leaves the library out of the names that it uses, until it is served.
    """
    library, _ = split_name(user)
    return f"{library}.{name.removeprefix(f'{library}.')}" if library else name


def find_home(name: str) -> str:
    """Return the folder from which a definition names its files. The repository's top is empty."""
    library, _ = split_name(name)
    return library_folder(library) if library else ""
