"""Every operation, by name. Each takes a Checkout and keyword arguments, and returns JSON values."""

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple


class Operation(NamedTuple):
    module: str
    function: str
    is_read: bool = False  # The daemon may answer it. All else runs in the caller, with its environment and identity.
    has_project: bool = False

    def load(self) -> Callable[..., Any]:
        """Imported on demand, so that a command pays only for what it runs."""
        function: Callable[..., Any] = getattr(import_module(f"syncd.{self.module}"), self.function)
        return function


OPERATIONS = {
    "next": Operation("walks.position", "next_step", is_read=True, has_project=True),
    "state": Operation("walks.position", "project_state", is_read=True, has_project=True),
    "start": Operation("walks.start", "start", has_project=True),
    "done": Operation("walks.finish", "done", has_project=True),
    "stop": Operation("walks.start", "stop", has_project=True),
    "set_state": Operation("walks.start", "set_state", has_project=True),
    "plan": Operation("chains.plan", "plan"),
    "claim": Operation("chains.claim", "claim"),
    "resolve": Operation("operations.resolve", "resolve", has_project=True),
    "coverage": Operation("chains.coverage", "coverage"),
    "list": Operation("operations.show", "list_kind", is_read=True),
    "show": Operation("operations.show", "show", is_read=True, has_project=True),
    "find": Operation("operations.show", "find", is_read=True),
    "log": Operation("operations.log", "log", is_read=True),
    "sql": Operation("operations.sql", "sql", is_read=True),
    "status": Operation("operations.status", "status", is_read=True, has_project=True),
    "graph": Operation("operations.graph", "graph", is_read=True, has_project=True),
    "uncommitted": Operation("operations.show", "uncommitted", is_read=True),
    "compile": Operation("operations.status", "compile_head"),
    "check": Operation("repo.check", "check"),
    "check_inputs": Operation("repo.check", "check_inputs"),
    "init": Operation("setup.init", "init"),
    "install_hooks": Operation("setup.init", "install_hooks"),
    "uninstall_hooks": Operation("setup.init", "uninstall_hooks"),
    "import_aifp": Operation("exchange.run", "import_aifp"),
    "import_skill": Operation("exchange.run", "import_skill"),
    "import_directives": Operation("exchange.automations_import", "import_directives"),
    "eval": Operation("evals.run", "evaluate"),
    "eval_for_hook": Operation("evals.run", "evaluate_for_hook"),
    "compare": Operation("evals.logbook.compare", "compare", is_read=True),
    "failures": Operation("evals.logbook.compare", "failures", is_read=True),
    "report": Operation("report.collect", "report"),
    "blame": Operation("evals.logbook.blame", "blame", is_read=True),
    "feedback": Operation("evals.logbook.compare", "feedback"),
    "calibrate": Operation("evals.logbook.calibrate", "calibrate"),
    "trust": Operation("operations.trust", "trust"),
    "review": Operation("review.review", "review"),
    "activate": Operation("triggers.activate", "activate"),
    "deactivate": Operation("triggers.activate", "deactivate"),
    "fire": Operation("triggers.fire", "fire"),
    "emit": Operation("triggers.due", "emit"),
    "carry_out": Operation("triggers.due", "carry_out"),
    "toolkit.automation": Operation("triggers.activate", "automation"),
    "toolkit.workflow_steps": Operation("triggers.activate", "workflow_steps"),
    "propose": Operation("proposals.propose", "propose"),
    "proposals": Operation("proposals.status", "proposals"),
    "sync": Operation("repo.sync.sync", "sync"),
    "sync_with_push": Operation("repo.sync.sync", "sync_with_push"),
    "redact": Operation("repo.sync.redact", "redact"),
    "doctor": Operation("setup.doctor", "doctor"),
    # These are reached through syncd.toolkit alone.
    "toolkit.path": Operation("walks.path_queries", "path_row", is_read=True),
    "toolkit.path_summary": Operation("walks.path_queries", "path_summary", is_read=True),
    "toolkit.applicable_paths": Operation("walks.path_queries", "applicable_paths", is_read=True),
    "toolkit.contract": Operation("walks.path_queries", "contract", is_read=True),
    "toolkit.can_run": Operation("walks.path_queries", "can_run", is_read=True),
    "toolkit.step_after": Operation("walks.predict", "step_after", is_read=True),
    "toolkit.fallback_step": Operation("walks.predict", "fallback_step", is_read=True),
    "toolkit.current_path": Operation(
        "walks.predict", "current_path", is_read=True, has_project=True
    ),
    "toolkit.project_step_after": Operation(
        "walks.predict", "project_step_after", is_read=True, has_project=True
    ),
    "toolkit.project_steps": Operation(
        "walks.predict", "project_steps", is_read=True, has_project=True
    ),
    "toolkit.is_completed": Operation(
        "walks.predict", "is_completed", is_read=True, has_project=True
    ),
    "toolkit.commit_directive": Operation("proposals.by_directive", "commit_directive"),
    "toolkit.request_directive": Operation("proposals.by_directive", "request_directive"),
    "toolkit.parse_directives": Operation("exchange.automations_import", "parse_directives"),
    "toolkit.system_tasks": Operation("exchange.automations_import", "system_tasks", is_read=True),
    "toolkit.write_path": Operation("repo.editing.edits", "write_path"),
    "toolkit.write_step": Operation("repo.editing.edits", "write_step"),
    "toolkit.write_contract": Operation("repo.editing.edits", "write_contract"),
}
