"""The HTML report of results and walks. The pages of `syncd ui` are built from the same parts.

collect.py        the `report` operation, with trends.py for a suite's history
details.py        what the page has beyond that JSON
page.py           the HTML file, and the filters that all templates use
suite_view.py     a suite's grid and charts, which charts.py plots
path_view.py      a path's or a chain's graph, which graph_layout.py places
step_findings.py  which steps fail, loop and take longest
side_by_side.py   two iterations, case by case
outputs.py        one output, with prompts.py for its case's title
listing.py        a diff or a file, as rows
"""
