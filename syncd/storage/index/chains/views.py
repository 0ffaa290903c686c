"""The public SQL views of chains and gates.

The process that runs a query loads this module, so it imports nothing.
"""

# The lists that make a directive a specification.
SECTIONS = ("requirements", "acceptance_criteria", "constraints", "external_dependencies")

_EVALUATIONS = """
SELECT
  r.id,
  contract AS contract_id,
  CASE WHEN contract IS NOT NULL THEN json_extract(r.body, '$.path') END AS chain_id,
  contract AS chain_contract_id,
  json_extract(r.body, '$.path') AS path_id,
  json_extract(r.body, '$.step') AS step_id,
  json_extract(r.body, '$.project') AS project_id,
  json_extract(r.body, '$.walk') AS walk_id,
  json_extract(r.body, '$.number') AS evaluation_number,
  json_extract(r.body, '$.model') AS evaluator_model,
  json_extract(r.body, '$.score') AS overall_score,
  json_extract(r.body, '$.threshold') AS pass_threshold,
  json_extract(r.body, '$.criteria_results') AS criteria_results,
  json_extract(r.body, '$.summary') AS summary_feedback,
  json_extract(r.body, '$.rework_instructions') AS rework_instructions,
  json_extract(r.body, '$.deliverables') AS deliverables_snapshot,
  json_extract(r.body, '$.started_at') AS started_at,
  CASE json_extract(r.body, '$.status') WHEN 'passed' THEN 1 WHEN 'failed' THEN 0 END AS passed,
  (
    SELECT document FROM _pinned_specifications
    WHERE id = json_extract(r.body, '$.snapshot') || '/' || json_extract(r.body, '$.specification')
  ) AS directive_snapshot,
  CASE WHEN json_extract(r.body, '$.status') != 'waiting' THEN r.time END AS completed_at,
  r.time AS created_at
FROM (
  SELECT r.*, CASE WHEN json_extract(r.body, '$.walk') IS NULL THEN e.line END AS contract
  FROM _evaluations e JOIN records r USING (id)
  WHERE NOT EXISTS (SELECT 1 FROM _evaluations WHERE replaces = e.id)
) r"""

# For the head `h` of a contract, the evaluation `e` that its status rests on, and the contract as
# it was then `judged`. Where a person overruled the gate, there is none.
JOIN_EVALUATION = """
LEFT JOIN _evaluations e ON e.id = h.evaluation AND e.status = h.status
LEFT JOIN _pinned_contracts judged ON judged.id = e.snapshot || '/' || h.contract"""

# The contracts of started chains, then those of the rest. The CASE must agree with ChainState.
_CHAIN_CONTRACTS = f"""
SELECT
  c.line || '/' || p.contract AS id,
  c.line AS chain_id,
  c.line || '/' || p.contract AS contract_id,
  p.contract AS name,
  CASE
    WHEN h.status IS NULL THEN 'pending'
    WHEN h.status IN ('passed', 'waiting') AND h.criteria IS NOT p.criteria
      THEN CASE WHEN h.status = 'passed' AND p.criteria IS NULL THEN 'passed' ELSE 'pending' END
    WHEN h.status IN ('passed', 'waiting') AND p.criteria IS NOT NULL
      AND (e.best_score < p.threshold OR judged.deliverables != p.deliverables) THEN 'pending'
    WHEN h.status IN ('pending', 'rework', 'evaluating') AND coalesce(h.expires, '') <= now
      THEN CASE WHEN h.feedback IS NULL THEN 'pending' ELSE 'failed' END
    ELSE h.status
  END AS evaluation_status,
  coalesce(json_extract(r.body, '$.failures'), 0) AS evaluation_retry_count,
  p.max_retries AS max_evaluation_retries,
  json_extract(r.body, '$.evaluation') AS last_evaluation_id,
  json_extract(r.body, '$.feedback') AS rework_feedback,
  json_extract(r.body, '$.rework_started_at') AS rework_started_at,
  json_extract(r.body, '$.original_completion_at') AS original_completion_at,
  h.agent,
  CASE WHEN h.expires > now THEN h.expires END AS lease_expires_at,
  h.work AS commit_id,
  json_extract(r.body, '$.transcript') AS transcript,
  json_extract(r.body, '$.walk') AS walk_id
FROM (SELECT strftime('%Y-%m-%dT%H:%M:%fZ') AS now), _chain_heads c
JOIN _pinned_contracts p USING (snapshot)
LEFT JOIN _contract_heads h ON h.line = c.line || '/' || p.contract
LEFT JOIN records r ON r.id = h.record {JOIN_EVALUATION}
UNION ALL
SELECT
  id, chain_id, id, name, 'pending', 0, max_retries,
  NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL
FROM chain_contract_definitions
WHERE chain_id NOT IN (SELECT line FROM _chain_heads)"""

_CONTRACTS = """
SELECT
  d.id, d.name, d.chain_id, d.description, d.directive_name, d.spawned_chain_id,
  d.spawned_chain_id IS NOT NULL AS is_chain_directive,
  coalesce(s.evaluation_status, 'pending') AS status
FROM chain_contract_definitions d LEFT JOIN chain_contracts s USING (id)"""

_CHAINS = """
SELECT
  c.id, c.id AS name, description, specification, directive_document, evaluation_enabled,
  default_pass_threshold, default_max_retries, metadata, file,
  (
    SELECT min(id) FROM chain_contract_definitions WHERE spawned_chain_id = c.id
  ) AS directive_contract_id,
  CASE
    WHEN h.line IS NULL THEN 'idle'
    WHEN h.stopped THEN 'stopped'
    WHEN EXISTS (
      SELECT 1 FROM chain_contracts WHERE chain_id = c.id AND evaluation_status != 'passed'
    ) THEN 'active'
    ELSE 'completed'
  END AS status,
  h.snapshot != c.snapshot AS outdated
FROM _chains c LEFT JOIN _chain_heads h ON h.line = c.id"""

_CHAIN_DIRECTIVES = f"""
SELECT
  s.id, chain_id, version, {", ".join(SECTIONS)}, source_type,
  file_time(d.file, 0) AS created_at,
  file_time(d.file, 1) AS updated_at
FROM _chain_directives s JOIN directives d USING (id)"""

RECORDED_VIEWS = {"contract_evaluations": _EVALUATIONS}

# These span both indexes or read the clock, so each query makes them anew.
JOINED = {
    "chain_contracts": _CHAIN_CONTRACTS,
    "contracts": _CONTRACTS,
    "chains": _CHAINS,
    "chain_directives": _CHAIN_DIRECTIVES,
}
