"""The lists of paths, walks and suites."""

from collections import Counter

from starlette.responses import Response

from syncd.chains.summary import summarise_chains
from syncd.storage.index.walks.pages import WalkPages
from syncd.web.request import PageRequest, Route
from syncd.web.suite_rows import build_suite_row, list_suite_names

_SUITES_A_PAGE = 20


def list_paths(request: PageRequest) -> Response:
    definitions = request.checkout.definitions()
    records = request.checkout.records()
    walk_counts = WalkPages(records.database).count_walks_by_path()
    open_counts = Counter(record.walk.path for record in records.list_unfinished() if record.walk)
    started = {chain["chain"]: chain for chain in summarise_chains(request.checkout)}
    in_use = walk_counts.keys() | started.keys()
    paths = sorted(definitions.of_kind("path"), key=lambda path: path["name"] not in in_use)
    paging = request.paging(len(paths))
    shown = paths[paging.rows]
    return request.render(
        "path_list.html",
        paths=shown,
        paging=paging,
        chains={path["name"] for path in shown if definitions.is_chain(path["name"])},
        started=started,
        walk_counts=walk_counts,
        open_counts=open_counts,
        broken=[row for row in definitions.left_out() if row["kind"] == "path"],
    )


def list_walks(request: PageRequest) -> Response:
    index = request.checkout.records()
    path = request.query.get("path") or None
    status = request.query.get("status") or None
    if status is None:
        pages = WalkPages(index.database)
        paging = request.paging(pages.count_walks(path))
        records = pages.list_last_records(path, paging.size, paging.offset)
    else:
        records = [
            record
            for record in index.list_unfinished()
            if record.walk
            and path in (None, record.walk.path)
            and status in ("unfinished", record.walk.status)
        ]
        records.sort(key=lambda record: record.time, reverse=True)
        paging = request.paging(len(records))
        records = records[paging.rows]
    return request.render("walk_list.html", records=records, paging=paging, path=path, only=status)


def list_suites(request: PageRequest) -> Response:
    names = list_suite_names(request.checkout)
    paging = request.paging(len(names), _SUITES_A_PAGE)
    suites = [build_suite_row(request.checkout, name) for name in names[paging.rows]]
    return request.render("suite_list.html", suites=suites, paging=paging)


ROUTES = [
    Route("GET", "/paths", list_paths),
    Route("GET", "/walks", list_walks),
    Route("GET", "/suites", list_suites),
]
