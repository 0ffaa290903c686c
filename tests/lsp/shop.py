"""A small repository in which one path calls another, and ways to read what a server sent."""

SHOP = {
    "directives/build.yaml": "description: Build it.\nproduces_state: {built: true}\n",
    "directives/ship.yaml": "description: Ship it.\nrequires_state: {built: true}\n",
    "paths/make.yaml": "description: Make.\nsteps:\n  - build\n",
    "paths/release.yaml": "description: Release.\nsteps:\n  - path: make\n  - ship\n",
}


def list_codes(editor, file):
    return [diagnostic["code"] for diagnostic in editor.diagnostics(file)]


def list_marked_files(editor):
    editor.settle()
    top = editor.root.as_uri() + "/"
    return sorted(uri.removeprefix(top) for uri, found in editor.published.items() if found)


def wait_for_diagnostics(editor, file, is_wanted=bool):
    """Wait without asking, for what the server sends by itself."""

    def has_come(message):
        params = message.get("params", {})
        return params.get("uri") == editor.uri(file) and is_wanted(params["diagnostics"])

    return editor.wait_for(has_come)["params"]["diagnostics"]
