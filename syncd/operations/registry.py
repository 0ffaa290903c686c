"""The table of operations, which every front end calls.

An operation is a function that takes a Checkout and returns JSON values. Its signature is the one
declaration of its parameters: mypy checks each call against it, `syncd.Repository` copies it, and
an MCP tool takes its types and defaults from it.
"""

from typing import TYPE_CHECKING

from syncd.operations.operation import LazyName, Operation

# mypy sees the real functions. At run time each is only named, so a command loads what it runs.
if TYPE_CHECKING:
    import syncd.chains.claim
    import syncd.chains.coverage
    import syncd.chains.plan
    import syncd.evals.logbook.blame
    import syncd.evals.logbook.calibrate
    import syncd.evals.logbook.compare
    import syncd.evals.logbook.failures
    import syncd.evals.logbook.feedback
    import syncd.evals.run
    import syncd.exchange.aifp.run
    import syncd.exchange.automations.run
    import syncd.exchange.instructions.run
    import syncd.exchange.promptfoo.run
    import syncd.exchange.skills.run
    import syncd.improve.prune
    import syncd.improve.run
    import syncd.operations.done
    import syncd.operations.graph
    import syncd.operations.guard.briefing
    import syncd.operations.guard.edits
    import syncd.operations.guard.stops
    import syncd.operations.libraries.listing
    import syncd.operations.libraries.remove
    import syncd.operations.libraries.update
    import syncd.operations.log
    import syncd.operations.next
    import syncd.operations.resolve
    import syncd.operations.run
    import syncd.operations.search
    import syncd.operations.show
    import syncd.operations.sql
    import syncd.operations.start
    import syncd.operations.state
    import syncd.operations.status
    import syncd.operations.stop
    import syncd.operations.trust
    import syncd.operations.uncommitted
    import syncd.proposals.by_directive
    import syncd.proposals.propose
    import syncd.proposals.status
    import syncd.repo.check
    import syncd.repo.editing.edits
    import syncd.repo.editing.rename
    import syncd.repo.export
    import syncd.repo.sync.redact
    import syncd.repo.sync.sync
    import syncd.report.collect
    import syncd.report.details
    import syncd.review.cover.replies
    import syncd.review.cover.waive
    import syncd.review.review
    import syncd.setup.doctor
    import syncd.setup.init
    import syncd.triggers.activate
    import syncd.triggers.automations
    import syncd.triggers.due
    import syncd.triggers.emit
    import syncd.triggers.fire
    import syncd.triggers.orders
    import syncd.walks.path_queries
    import syncd.walks.predict
else:
    syncd = LazyName("syncd")

# Walks
next = Operation("next", syncd.operations.next.next_step, is_read=True, has_project=True)
state = Operation("state", syncd.operations.state.get_state, is_read=True, has_project=True)
start = Operation(
    "start", syncd.operations.start.start, has_project=True, must_write=True, is_tool=True
)
done = Operation(
    "done", syncd.operations.done.done, has_project=True, must_write=True, is_tool=True
)
stop = Operation("stop", syncd.operations.stop.stop, has_project=True, must_write=True)
set_state = Operation(
    "set_state", syncd.operations.state.set_state, has_project=True, must_write=True, is_tool=True
)
resolve = Operation("resolve", syncd.operations.resolve.resolve, has_project=True, must_write=True)
run = Operation("run", syncd.operations.run.run, has_project=True, must_write=True)

# Chains
plan = Operation("plan", syncd.chains.plan.plan)
claim = Operation("claim", syncd.chains.claim.claim, must_write=True, is_tool=True)
coverage = Operation("coverage", syncd.chains.coverage.coverage)

# Questions
list = Operation("list", syncd.operations.search.list_kind, is_read=True)
show = Operation("show", syncd.operations.show.show, is_read=True, has_project=True)
find = Operation("find", syncd.operations.search.find, is_read=True)
log = Operation("log", syncd.operations.log.log, is_read=True)
sql = Operation("sql", syncd.operations.sql.sql, is_read=True)
status = Operation("status", syncd.operations.status.status, is_read=True, has_project=True)
graph = Operation("graph", syncd.operations.graph.graph, is_read=True, has_project=True)
uncommitted = Operation(
    "uncommitted", syncd.operations.uncommitted.list_uncommitted_definitions, is_read=True
)

# Checking and setting up
check = Operation("check", syncd.repo.check.check)
rename = Operation("rename", syncd.repo.editing.rename.rename)
init = Operation("init", syncd.setup.init.init)
install_hooks = Operation("install_hooks", syncd.setup.init.install_hooks)
uninstall_hooks = Operation("uninstall_hooks", syncd.setup.init.uninstall_hooks)
trust = Operation("trust", syncd.operations.trust.trust)
doctor = Operation("doctor", syncd.setup.doctor.doctor)

# Importing and exporting
export = Operation("export", syncd.repo.export.export)
import_aifp = Operation("import_aifp", syncd.exchange.aifp.run.import_aifp)
import_instructions = Operation(
    "import_instructions", syncd.exchange.instructions.run.import_instructions
)
import_promptfoo = Operation("import_promptfoo", syncd.exchange.promptfoo.run.import_promptfoo)
import_skill = Operation("import_skill", syncd.exchange.skills.run.import_skill)
import_directives = Operation("import_directives", syncd.exchange.automations.run.import_directives)

# Libraries
add_library = Operation(
    "add_library", syncd.operations.libraries.update.add_library, must_write=True
)
update_libraries = Operation(
    "update_libraries", syncd.operations.libraries.update.update_libraries, must_write=True
)
list_libraries = Operation("list_libraries", syncd.operations.libraries.listing.list_libraries)
remove_library = Operation(
    "remove_library", syncd.operations.libraries.remove.remove_library, must_write=True
)

# Evals and review
eval = Operation("eval", syncd.evals.run.evaluate, must_write=True)
compare = Operation("compare", syncd.evals.logbook.compare.compare, is_read=True)
failures = Operation("failures", syncd.evals.logbook.failures.list_failures, is_read=True)
report = Operation("report", syncd.report.collect.report)
report_details = Operation("report_details", syncd.report.details.collect_details)
blame = Operation("blame", syncd.evals.logbook.blame.blame, is_read=True)
feedback = Operation("feedback", syncd.evals.logbook.feedback.give_feedback, must_write=True)
calibrate = Operation("calibrate", syncd.evals.logbook.calibrate.calibrate)
improve = Operation("improve", syncd.improve.run.improve, must_write=True)
prune = Operation("prune", syncd.improve.prune.prune, must_write=True)
review = Operation("review", syncd.review.review.review)
waive = Operation("waive", syncd.review.cover.waive.waive, must_write=True)
unwalked = Operation("unwalked", syncd.review.cover.replies.predict_unwalked)

# Triggers
activate = Operation("activate", syncd.triggers.activate.activate, must_write=True)
deactivate = Operation("deactivate", syncd.triggers.activate.deactivate, must_write=True)
fire = Operation("fire", syncd.triggers.fire.fire, must_write=True)
emit = Operation("emit", syncd.triggers.emit.emit)

# Sharing
propose = Operation("propose", syncd.proposals.propose.propose, must_write=True, is_tool=True)
proposals = Operation("proposals", syncd.proposals.status.proposals)
sync = Operation("sync", syncd.repo.sync.sync.sync, is_repeatable=True, must_write=True)
redact = Operation("redact", syncd.repo.sync.redact.redact)

# For hooks, watchers and the daemon
compile = Operation("compile", syncd.operations.status.compile_head)
check_inputs = Operation("check_inputs", syncd.repo.check.check_inputs)
eval_for_hook = Operation("eval_for_hook", syncd.evals.run.evaluate_for_hook, is_repeatable=True)
sync_with_push = Operation(
    "sync_with_push", syncd.repo.sync.sync.sync_with_push, is_repeatable=True
)
carry_out = Operation("carry_out", syncd.triggers.orders.carry_out)

# For the guard
guard_brief = Operation(
    "guard.brief", syncd.operations.guard.briefing.brief, is_read=True, has_project=True
)
guard_edit = Operation(
    "guard.edit", syncd.operations.guard.edits.check_edit, is_read=True, has_project=True
)
guard_stop = Operation("guard.stop", syncd.operations.guard.stops.find_open_step, is_read=True)

# For the functions of syncd.toolkit
automation = Operation("toolkit.automation", syncd.triggers.automations.get_automation)
workflow_steps = Operation("toolkit.workflow_steps", syncd.triggers.automations.list_workflow_steps)
path_row = Operation("toolkit.path", syncd.walks.path_queries.path_row, is_read=True)
path_summary = Operation(
    "toolkit.path_summary", syncd.walks.path_queries.path_summary, is_read=True
)
applicable_paths = Operation(
    "toolkit.applicable_paths", syncd.walks.path_queries.applicable_paths, is_read=True
)
contract = Operation("toolkit.contract", syncd.walks.path_queries.contract, is_read=True)
can_run = Operation("toolkit.can_run", syncd.walks.path_queries.can_run, is_read=True)
step_after = Operation("toolkit.step_after", syncd.walks.predict.step_after, is_read=True)
fallback_step = Operation("toolkit.fallback_step", syncd.walks.predict.fallback_step, is_read=True)
current_path = Operation(
    "toolkit.current_path", syncd.walks.predict.current_path, is_read=True, has_project=True
)
project_step_after = Operation(
    "toolkit.project_step_after",
    syncd.walks.predict.project_step_after,
    is_read=True,
    has_project=True,
)
project_steps = Operation(
    "toolkit.project_steps", syncd.walks.predict.project_steps, is_read=True, has_project=True
)
is_completed = Operation(
    "toolkit.is_completed", syncd.walks.predict.is_completed, is_read=True, has_project=True
)
commit_directive = Operation(
    "toolkit.commit_directive", syncd.proposals.by_directive.commit_directive
)
request_directive = Operation(
    "toolkit.request_directive", syncd.proposals.by_directive.request_directive
)
parse_directives = Operation(
    "toolkit.parse_directives", syncd.exchange.automations.run.parse_directives
)
system_tasks = Operation(
    "toolkit.system_tasks", syncd.exchange.automations.run.system_tasks, is_read=True
)
write_path = Operation("toolkit.write_path", syncd.repo.editing.edits.write_path)
write_step = Operation("toolkit.write_step", syncd.repo.editing.edits.write_step)
write_contract = Operation("toolkit.write_contract", syncd.repo.editing.edits.write_contract)

OPERATIONS = {
    value.name: value for value in tuple(globals().values()) if isinstance(value, Operation)
}
