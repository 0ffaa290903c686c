"""`syncd ui`: the repository as web pages, rendered on the server.

`access.py` decides whether a request is answered, and `app.py` hands it to a function in `pages/`.
That gets a `PageRequest`, calls operations, and names a file in `templates/`.
`static/app.js` adds keys and live updates to pages that work without it.
"""
