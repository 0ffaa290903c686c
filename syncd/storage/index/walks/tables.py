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
    # The record that started each walk, whose id is the walk's.
    "_starts": Table("id path", ("path id",)),
    "_stand_ins": Table("id project sequence:INTEGER", ("project",)),
    # Each project's latest record. For a firing, `fired` is the directive.
    "_heads": Table("project record fired walk is_open:INTEGER", ("fired walk", "is_open")),
    "_snapshot_steps": Table(
        "id snapshot step_order:INTEGER step_id directive_name scope", ("snapshot",)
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
  coalesce(json_extract(progress, '$.visits'), 0)
    + coalesce(json_extract(progress, '$.earlier_visits'), 0) AS visits,
  coalesce(json_extract(progress, '$.failures'), 0)
    + coalesce(json_extract(progress, '$.earlier_failures'), 0) AS failures
FROM (
  SELECT
    p.project_id, p.walk_id, p.path_id, p.step_id AS at, p.status,
    s.step_id, s.step_order, s.directive_name,
    (SELECT value FROM json_each(r.body, '$.walk.steps') WHERE key = s.step_id) AS progress
  FROM project_state p
  JOIN records r ON r.id = p.record_id
  JOIN _snapshot_steps s ON s.snapshot = json_extract(r.body, '$.walk.snapshot'))"""

# A visit's id is the end of the id of the record that opened it.
_VISIT_OPENED = """(
  SELECT opening.time FROM _lines earlier JOIN records opening USING (id)
  WHERE earlier.project = l.project AND earlier.sequence < l.sequence
    AND substr(earlier.id, -length(l.visit)) = l.visit
  ORDER BY earlier.sequence DESC LIMIT 1)"""

# Work that was handed in for a person's verdict has the outcome that the person gave it.
_VERDICT = """(
  SELECT CASE verdict.type
    WHEN 'resolve' THEN coalesce(json_extract(verdict.body, '$.outcome'), 'failure') END
  FROM _lines later JOIN records verdict USING (id)
  WHERE later.project = l.project AND later.sequence > l.sequence AND NOT +later.lost
    AND verdict.type NOT IN ('state', 'refresh')
  ORDER BY later.sequence LIMIT 1)"""

_VISITS = f"""
SELECT
  l.walk AS walk_id,
  l.project AS project_id,
  json_extract(r.body, '$.walk.path') AS path_id,
  json_extract(r.body, '$.step') AS step_id,
  CASE r.type WHEN 'submit' THEN {_VERDICT} ELSE json_extract(r.body, '$.outcome') END AS outcome,
  max(round((julianday(r.time) - julianday({_VISIT_OPENED})) * 86400, 3), 0.0) AS seconds,
  coalesce(json_extract(r.body, '$.actor'), r.author) AS agent,
  r.time AS ended_at,
  r.id AS record_id,
  json_extract(r.body, '$.transcript') AS transcript
FROM _lines l CROSS JOIN records r USING (id)
WHERE +l.visit IS NOT NULL AND NOT +l.lost
  AND (r.type = 'done' OR (r.type = 'submit' AND {_VERDICT} IS NOT NULL))"""

VIEWS = {
    "project_state": _PROJECT_STATE,
    "walks": _WALKS,
    "walk_steps": _WALK_STEPS,
    "visits": _VISITS,
}
