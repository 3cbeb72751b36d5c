"""`moodgraph submit` against a real head on loopback. Several nodes are in test_nodes.py."""

import json
import os
import signal
import subprocess
import sys
import urllib.request
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from click.testing import CliRunner

from moodgraph.cli import main

BIN = Path(sys.executable).parent
TOKEN, KEY = "token-of-this-test", "key-of-this-test"
# Unlike `ray start`, this sends no report. With no CPU, the head leaves `enrich` waiting for workers.
# Other tests' Rays run beside it. So its agent takes a free port, and it files its address as `ray start`
# does, or a job would join whichever Ray it found.
HEAD = """
import functools, sys, ray
from ray._private import parameter, utils
parameter.RayParams = functools.partial(parameter.RayParams, dashboard_agent_listen_port=0)
head = ray.init("local", num_cpus=0, dashboard_port=0, object_store_memory=10**8, _temp_dir=sys.argv[1])
utils.write_ray_address(head.address_info["gcs_address"], sys.argv[1])
print("dashboard", head.dashboard_url, flush=True)
sys.stdin.read()
"""


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("{}")  # Stops Ray's probe of the clouds.
    return {
        "PATH": os.pathsep.join([str(BIN), os.environ["PATH"]]),
        "HOME": str(home),
        "RAY_AUTH_TOKEN": TOKEN,
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_enable_worker_prestart": "0",
    }


@pytest.fixture(scope="module")
def address(environment):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with (
        TemporaryDirectory(prefix="ray-", dir="/tmp", ignore_cleanup_errors=True) as short_path,
        subprocess.Popen([sys.executable, "-c", HEAD, short_path], env=environment, **pipes) as head,
    ):
        yield "http://" + next(line for line in head.stdout if line.startswith("dashboard")).split()[1]
        head.communicate(timeout=120)


@pytest.fixture
def submit(address, environment, tmp_path):
    def begin(*arguments, **variables):
        return subprocess.Popen(
            [BIN / "moodgraph", "submit", "--address", address, *arguments],
            env=environment | variables,
            cwd=tmp_path,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # As in a terminal.
        )

    return begin


def ask(address, route):
    request = urllib.request.Request(address + route, headers={"Authorization": f"Bearer {TOKEN}"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=60) as response:
        return response.read().decode()


def test_a_job_gets_its_arguments_as_typed_and_no_secret(submit, address, model):
    texts = ["$ACME is 'great' ${HOME} $(id) `id`; * \\n 🚀", '-"$BOLT" falls\nagain', ""]
    unused = f"{address}/elsewhere"  # Ray's client would prefer this variable to --address.
    job = submit("--", "analyze", "--json", "--", *texts, OPENAI_API_KEY=KEY, RAY_ADDRESS=unused)
    output, log = job.communicate(timeout=300)

    assert job.returncode == 0, log
    assert [json.loads(line) for line in output.splitlines()] == [model(text).to_dict() for text in texts]
    assert log.endswith("succeeded.\n")
    on_record = ask(address, "/api/jobs/")
    assert "moodgraph-analyze-" in on_record
    assert not [secret for secret in (TOKEN, KEY) if secret in on_record + log]


def test_even_a_detached_job_is_refused_a_missing_file(submit, tmp_path):
    job = submit("--detach", "--", "enrich", "absent.csv", "-o", "run")
    output, log = job.communicate(timeout=300)

    assert (job.returncode, output) == (1, "")
    assert f"(127.0.0.1) finds nothing at {tmp_path / 'absent.csv'}" in log
    assert list(tmp_path.iterdir()) == []


def test_ctrl_c_stops_a_job_that_waits_for_workers(submit, address, tmp_path, tiny_model):
    (tmp_path / "posts.txt").write_text("$ACME looks strong\n")
    job = submit("--", "enrich", "posts.txt", "-o", "run", "--workers", "1:2", "--model", tiny_model)
    assert any("waiting" in line.lower() for line in job.stdout), job.stderr.read()
    job.send_signal(signal.SIGINT)
    output, log = job.communicate(timeout=300)

    assert job.returncode == 130
    assert "The same command resumes the run." in output
    *_, name, ending = log.split()
    assert (ending, json.loads(ask(address, f"/api/jobs/{name}"))["status"]) == ("stopped.", "STOPPED")
    assert (tmp_path / "run" / "run.json").exists()


def test_a_wrong_token_is_named_and_not_shown(submit):
    job = submit("--", "analyze", "up", RAY_AUTH_TOKEN=KEY)
    _, log = job.communicate(timeout=300)

    assert job.returncode == 1
    assert "RAY_AUTH_TOKEN" in log and KEY not in log and "Traceback" not in log


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["enrch", "posts.csv"], "No such command"),
        (["enrich", "posts.csv", "--wrokers", "2"], "No such option"),
        (["data"], "pull"),
        (["analyze", "-"], "standard input"),
        (["submit", "--address", "x", "analyze", "up"], "submit another"),
        (["enrich", "gs://bucket/posts", "-o", "run"], "neither a path nor"),
        (["enrich", "posts.csv", f"--output=s3://name:{KEY}/x@bucket/run"], "holds a password"),
        (["moodgraph", "analyze", "up"], "not a Ray dashboard"),
    ],
)
def test_mistakes_show_before_anything_is_sent(arguments, message):
    result = CliRunner().invoke(main, ["submit", "--address", "ray://127.0.0.1:10001", "--", *arguments])
    assert result.exit_code in (1, 2)
    assert message in result.output and KEY not in result.output
