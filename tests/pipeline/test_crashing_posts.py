import signal

import pytest

FAULT = """
    import os, pathlib, signal
    import moodgraph

    real_load = moodgraph.load

    def load(*arguments, **options):
        model = real_load(*arguments, **options)
        real_pipe = model.pipe

        def pipe(texts):
            if {when}:
                {what}
            return real_pipe(texts)

        model.pipe = pipe
        return model

    moodgraph.load = load
"""
DIE = "os.kill(os.getpid(), signal.SIGKILL)"


@pytest.fixture
def posts(invent_posts, write_csv, tmp_path):
    rows = invent_posts(8)
    rows[5]["text"] = "poison"
    return write_csv(tmp_path / "posts.csv", rows)


@pytest.fixture
def attempt(start, posts, tmp_path):
    return lambda env, *more: start(posts, "-o", tmp_path / "run", "--shard-size", 2, *more, env=env).finish()


@pytest.fixture
def healthy(enrich, read_run, posts, tmp_path):
    enrich(posts, tmp_path / "healthy", shard_size=2)
    return read_run(tmp_path / "healthy")


def assert_only_the_poison_is_rejected(run, healthy):
    assert run.posts == [post for post in healthy.posts if post["text"] != "poison"]
    assert [(r["source"], r["position"], r["reason"], r["raw"]) for r in run.rejected] == [
        ("posts.csv", 7, "crashed", "poison")
    ]


def test_a_post_that_kills_its_actor_is_rejected(attempt, with_fault, read_run, healthy, tmp_path):
    assert (
        attempt(with_fault(FAULT.format(when="'poison' in texts", what=DIE)), "--workers", 2).returncode == 0
    )
    assert_only_the_poison_is_rejected(read_run(tmp_path / "run"), healthy)


def test_a_post_that_kills_a_small_job_is_rejected_by_the_next(
    attempt, with_fault, read_run, healthy, tmp_path
):
    fault = with_fault(FAULT.format(when="'poison' in texts", what=DIE))
    assert [attempt(fault).returncode for _ in range(2)] == [-signal.SIGKILL, 0]
    assert_only_the_poison_is_rejected(read_run(tmp_path / "run"), healthy)


def test_a_post_that_raises_is_rejected_with_the_error(attempt, with_fault, read_run, healthy, tmp_path):
    assert (
        attempt(with_fault(FAULT.format(when="'poison' in texts", what="raise KeyError(7)"))).returncode == 0
    )
    run = read_run(tmp_path / "run")
    assert_only_the_poison_is_rejected(run, healthy)
    assert run.rejected[0]["detail"].endswith("KeyError: 7")


def test_one_death_alone_is_not_enough(attempt, with_fault, read_run, healthy, tmp_path):
    died_alone = f"pathlib.Path({str(tmp_path / 'died alone')!r})"
    fault = with_fault(
        FAULT.format(
            when=f"'poison' in texts and not {died_alone}.exists()",
            what=f"len(texts) == 1 and {died_alone}.touch(); {DIE}",
        )
    )
    assert [attempt(fault).returncode for _ in range(2)] == [-signal.SIGKILL, 0]
    assert (tmp_path / "died alone").exists()
    assert read_run(tmp_path / "run").results() == healthy.results()


def test_a_model_that_fails_on_everything_rejects_nothing(attempt, with_fault, read_run, healthy, tmp_path):
    command = attempt(with_fault(FAULT.format(when="True", what="raise RuntimeError('no memory')")))
    assert command.returncode == 1
    assert command.err == "Error: The model doesn't run (exit status 1: RuntimeError: no memory).\n"
    assert attempt(None).returncode == 0
    assert read_run(tmp_path / "run").results() == healthy.results()
