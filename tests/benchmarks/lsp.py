"""Times `syncd lsp` at 10,000 directives, from a keystroke to its diagnostics."""

import itertools
import random
import statistics
import time

import psutil

from tests.benchmarks.library import directive_name, library, scratch_repo
from tests.lsp.client import Editor

COUNT = 10_000
KEYSTROKES = 60
DIRECTIVE = f"directives/050/{directive_name(5003)}.yaml"
PATH = "paths/path_0100.yaml"

_chance = random.Random(0)
_serials = itertools.count()


def time_keystroke(editor, file, text, marked, has_findings):
    """Each text is new, so that nothing about it is remembered."""

    def has_come(message):
        params = message.get("params", {})
        is_marked = params.get("uri") == editor.uri(marked)
        return is_marked and bool(params["diagnostics"]) == has_findings

    start = time.perf_counter()
    editor.type(file, f"{text}# {next(_serials)}\n")
    editor.wait_for(has_come)
    return (time.perf_counter() - start) * 1000


def time_typing(editor, file, texts, marked, count=KEYSTROKES):
    """Break a file and mend it in turns. Some keystrokes land in a check of everything."""
    times = []
    for number in range(count):
        time.sleep(_chance.uniform(0.05, 0.6))
        times.append(time_keystroke(editor, file, texts[number % 2], marked, number % 2 == 0))
    return times


def print_row(title, times):
    high = statistics.quantiles(times, n=20, method="inclusive")[-1]
    print(f"| {title} | {statistics.median(times):.0f} | {high:.0f} | {max(times):.0f} |")


def main():
    files = library(COUNT)
    directive, path = files[DIRECTIVE], files[PATH]
    half_typed = (directive + "metadata: {\n", directive)
    unproductive = (directive.replace("{step3.done: true}", "{other: true}"), directive)
    optional = (path.replace("05003,", "05003, required: false,"), path)
    misspelt = (path.replace("directive_05003", "directve_05003"), path)
    with scratch_repo(files) as repo:
        start = time.perf_counter()
        editor = Editor(repo.path, folders=[repo.path])
        try:
            time_keystroke(editor, PATH, optional[0], PATH, has_findings=True)
            first = time.perf_counter() - start
            loading = time_typing(editor, PATH, optional, PATH, count=10)
            editor.settle()
            loaded = time.perf_counter() - start

            print(
                "| Keystroke | Median, ms | 95th percentile | Slowest |\n| --- | --- | --- | --- |"
            )
            for title, file, texts, marked in [
                ("In a directive, to its own error", DIRECTIVE, half_typed, DIRECTIVE),
                ("In a directive, to the proof of its path", DIRECTIVE, unproductive, PATH),
                ("In a path, to its proof", PATH, optional, PATH),
                ("In a path, to a misspelt name with its suggestion", PATH, misspelt, PATH),
            ]:
                print_row(title, time_typing(editor, file, texts, marked))
            print_row("In a path, while the server first loads", loading)

            start = time.perf_counter()
            editor.type(".syncd.yaml", "format: 1\nignore: [old]\n")
            editor.settle()
            whole = time.perf_counter() - start
            memory = psutil.Process(editor.process.pid).memory_info().rss / 1e6
        finally:
            editor.quit()
    print(f"\nFirst diagnostics after {first:.1f} s, and all after {loaded:.1f} s.")
    print(f"An edit to .syncd.yaml takes {whole:.1f} s. The server holds {memory:.0f} MB.")


if __name__ == "__main__":
    main()
