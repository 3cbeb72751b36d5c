from collections import Counter
from dataclasses import dataclass, field

import pytest

from moodgraph.pipeline.readers import ReadOptions, read


@dataclass
class Reading:
    """All the batches of a file, together."""

    posts: list = field(default_factory=list)
    rejects: list = field(default_factory=list)
    skipped: Counter = field(default_factory=Counter)
    warnings: list = field(default_factory=list)

    def __getitem__(self, column):
        return [post[column] for post in self.posts]

    @property
    def times(self):
        return [time and time.isoformat().replace("+00:00", "Z") for time in self["created_at"]]

    @property
    def damage(self):
        return [(reject["position"], reject["reason"]) for reject in self.rejects]


@pytest.fixture(scope="session")
def read_file():
    def read_file(path, **options):
        reading = Reading()
        for batch in read(path, ReadOptions(**options)):
            batch.posts.validate(full=True)
            reading.posts += batch.posts.to_pylist()
            reading.rejects += batch.rejects.to_pylist()
            reading.skipped += batch.skipped
            reading.warnings += batch.warnings
        return reading

    return read_file


@pytest.fixture(scope="session")
def read_content(read_file, tmp_path_factory):
    """Reads text or bytes from a file whose name gives no hint."""
    path = tmp_path_factory.mktemp("readers") / "input"

    def read_content(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path, **options)

    return read_content


@pytest.fixture(scope="session")
def formats(pytestconfig):
    return pytestconfig.rootpath / "tests/fixtures/formats"
