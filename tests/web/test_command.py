"""`syncd ui` as a process."""

import contextlib
import json
import os
import signal

import httpx
import psutil
import pytest

from syncd.base.loopback import listen


@contextlib.contextmanager
def running(repo, *options, **variables):
    with repo.spawn("ui", "--port", 0, *options, env=os.environ | variables) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def get(url):
    return httpx.get(url, trust_env=False, verify=False, timeout=60)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGTERM])
def test_it_serves_the_url_that_it_prints_until_it_is_told_to_end(repo, ending):
    with running(repo, "--json") as (process, line):
        assert get(json.loads(line)["url"]).status_code == 200
        process.send_signal(ending)
        assert (process.communicate(timeout=60), process.returncode) == (("", ""), 0)


def test_it_listens_on_loopback_alone(repo):
    with running(repo) as (process, url):
        addresses = [entry.laddr for entry in psutil.Process(process.pid).net_connections()]
        assert addresses == [("127.0.0.1", httpx.URL(url).port)]


def test_an_agent_that_starts_it_does_not_pass_for_the_user(repo):
    with running(repo, CLAUDECODE="1") as (process, url):
        assert "recorded as <b>claude</b>" in get(url).text
        process.terminate()
        assert "recorded as claude, and not as you" in process.communicate(timeout=60)[1]


def test_a_taken_port_is_explained(repo):
    with listen(0, "port") as taken:
        error = repo.refused("ui", "--port", taken.getsockname()[1], code=3)
    assert error["code"] == "port-unavailable"
    assert "--port 0" in error["hint"]
