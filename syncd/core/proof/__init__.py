"""Proves that no walk of a path can get stuck.

`value_classes` makes the states finite, and `decision_diagrams` holds sets of them. `machine` turns
a path into edges between such sets, which `search` follows backward. `prover` asks the questions,
and the other modules explain the answers.
"""
