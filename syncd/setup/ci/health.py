"""Checks the CI jobs that a repository has."""

import os
from collections.abc import Iterator

from syncd.base import files
from syncd.base.replies.core import Checkup
from syncd.setup import checkups
from syncd.setup.ci.gitlab_jobs import PIPELINE_FILE, REMEDY, describe_left_out_jobs
from syncd.setup.ci.write import has_gitlab_job


def check_ci(top: str) -> Iterator[Checkup]:
    def read(path: str) -> bytes | None:
        return files.read(os.path.join(top, path))

    if has_gitlab_job(read(PIPELINE_FILE) or b""):
        left_out = describe_left_out_jobs(read)
        if left_out:
            yield checkups.warning("ci", left_out, REMEDY)
