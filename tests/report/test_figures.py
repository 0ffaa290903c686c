"""The geometry of charts and graphs."""

from syncd.report.charts import Series, line_chart
from syncd.report.graph_layout import Edge, Node, lay_out


def test_an_unknown_value_breaks_a_line():
    chart = line_chart([1, 2, 3, 4], [Series("all", "all", [0, 0, None, 0])], str)
    commands = [character for character in chart.lines[0].stroke if character.isalpha()]
    assert commands == ["M", "L", "M"]


def test_edges_that_overlap_get_lanes_of_their_own():
    nodes = [Node(name, name) for name in "abcdef"]
    apart = lay_out(nodes, [Edge("a", "c"), Edge("d", "f")])
    overlapping = lay_out(nodes, [Edge("a", "c"), Edge("b", "f")])
    assert apart.width < overlapping.width
