"""`syncd ui`: the repository as web pages, rendered on the server.

`access.py` decides whether a request is answered, and `app.py` hands it to a function in `pages/`.
That gets a `PageRequest`, calls operations, and names a file in `templates/`.
`walking/` prepares what the pages of paths, walks and chains show. For a suite `suite_cases.py`,
`label_queue.py` and `syncd.report` do. The pages share the report's templates and stylesheets.
The scripts in `static/` add keys and live updates to pages that work without them.
"""
