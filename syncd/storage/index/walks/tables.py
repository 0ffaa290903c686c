"""The tables and views of projects and walks. A name that starts with `_` is private."""

from syncd.storage.index.database import Table

TABLES = {
    # Each record of a project. It is `lost` if another clone's records won over it.
    "_lines": Table(
        "id project previous sequence:INTEGER visit walk lost:INTEGER",
        ("project sequence", "visit", "walk"),
    ),
    # Each file that a record says was changed. The `source` is its walk, or the waiver itself.
    "_changes": Table("id file source version", ("file source",)),
    "_stand_ins": Table("id project sequence:INTEGER", ("project",)),
    # Each project's latest record. For a firing, `fired` is the directive.
    "_heads": Table("project record fired walk is_open:INTEGER", ("fired walk", "is_open")),
    "_snapshot_steps": Table(
        "id snapshot step_order:INTEGER step_id directive_name", ("snapshot",)
    ),
}

STATEMENTS = ["CREATE INDEX IF NOT EXISTS _lost ON _lines (lost, previous) WHERE lost = 1"]

_PROJECT_STATE = """
SELECT
  h.project AS project_id,
  json_extract(r.body, '$.walk.path') AS path_id,
  coalesce(json_extract(r.body, '$.walk.status'), 'idle') AS status,
  json_extract(r.body, '$.walk.step') AS step_id,
  json_extract(r.body, '$.state') AS state,
  json_extract(r.body, '$.walk.id') AS walk_id,
  r.id AS record_id,
  r.time AS updated_at
FROM _heads h JOIN records r ON r.id = h.record"""

_WALKS = """
SELECT
  l.walk AS id,
  l.project AS project_id,
  json_extract(r.body, '$.walk.path') AS path_id,
  json_extract(r.body, '$.walk.status') AS status,
  json_extract(r.body, '$.walk.step') AS step_id,
  json_extract(r.body, '$.walk.why') AS why,
  json_extract(r.body, '$.walk.snapshot') AS snapshot,
  json_extract(r.body, '$.walk.started') AS started_at,
  json_extract(r.body, '$.walk.ended') AS ended_at,
  json_extract(r.body, '$.walk.final_state') AS final_state,
  first.author AS author,
  json_extract(first.body, '$.branch') AS branch,
  l.lost AS conflict
FROM (SELECT DISTINCT walk FROM _lines WHERE walk IS NOT NULL) w
JOIN _lines l
  ON l.id = (SELECT id FROM _lines WHERE walk = w.walk ORDER BY lost, sequence DESC, id LIMIT 1)
JOIN records r ON r.id = l.id
LEFT JOIN records first ON first.id = l.walk"""

_WALK_STEPS = """
SELECT
  project_id, walk_id, path_id, step_id, step_order, directive_name,
  CASE WHEN step_id = at THEN status
    ELSE CASE json_extract(progress, '$.outcome')
      WHEN 'success' THEN 'completed'
      WHEN 'failure' THEN 'failed'
      WHEN 'skip' THEN 'skipped'
      ELSE 'pending'
    END
  END AS status,
  coalesce(json_extract(progress, '$.visits'), 0) AS visits,
  coalesce(json_extract(progress, '$.failures'), 0) AS failures
FROM (
  SELECT
    p.project_id, p.walk_id, p.path_id, p.step_id AS at, p.status,
    s.step_id, s.step_order, s.directive_name,
    (SELECT value FROM json_each(r.body, '$.walk.steps') WHERE key = s.step_id) AS progress
  FROM project_state p
  JOIN records r ON r.id = p.record_id
  JOIN _snapshot_steps s ON s.snapshot = json_extract(r.body, '$.walk.snapshot'))"""

VIEWS = {"project_state": _PROJECT_STATE, "walks": _WALKS, "walk_steps": _WALK_STEPS}
