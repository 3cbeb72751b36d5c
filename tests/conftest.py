from pathlib import Path

import pytest
from hypothesis import settings

import moodgraph

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

TESTS = Path(__file__).parent


@pytest.fixture(scope="session")
def model():
    return moodgraph.load()


@pytest.fixture(scope="session")
def tiny_model():
    """Saved in model format 1. It stays as it is, to show that every later release opens it."""
    return TESTS / "fixtures" / "tiny-model"


@pytest.fixture(scope="session")
def public_data():
    folder = TESTS.parents[1] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(f"the public data is not committed, and is not at {folder}")
    return folder
