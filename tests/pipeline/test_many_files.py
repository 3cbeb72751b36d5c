import json


def test_files_read_on_ray_give_the_rows_of_one_reader(enrich, invent_posts, read_run, tmp_path):
    (folder := tmp_path / "in").mkdir()
    for number in range(5):  # Padded, to be large enough for a pool of readers.
        posts = [post | {"unused": "x" * 2**20} for post in invent_posts(16, first=10 * number)]
        (folder / f"{number}.jsonl").write_text("\n".join([*map(json.dumps, posts), "{damaged"]) + "\n")

    def readings(workers):
        reports = []
        enrich(folder, tmp_path / f"run-{workers}", workers=workers, on_progress=reports.append)
        return len({report.done for report in reports if report.step == "reading"})

    # A pool reports once for each group of files, and a single reader for each batch.
    assert readings(workers=2) < readings(workers=1)
    run = read_run(tmp_path / "run-2")
    assert run.results() == read_run(tmp_path / "run-1").results()
    assert run.column("id") == [post["id"] for post in invent_posts(56)]
