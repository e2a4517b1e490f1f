"""Tests against a disposable real PBS, whose inventory PBS_TEST_INVENTORY names. docs/sandbox.md says what it needs."""

import pytest
from real.complex import Real


@pytest.fixture(scope="session")
def _complex(tmp_path_factory):
    real = Real(tmp_path_factory.mktemp("real"))
    real("pbs_snapshot", dest="fresh")
    return real


@pytest.fixture
def pbs(_complex):
    """The complex, put back afterwards as it was found."""
    yield _complex
    _complex.reset()
