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
    """The complex. Whatever a test leaves must outlast a restart, and it is then put back as it was found."""
    yield _complex
    try:
        _complex.tamper = lambda script: script
        _complex.assert_outlasts_a_restart()
    finally:
        _complex.reset()


@pytest.fixture
def from_18(pbs):
    if pbs.major < 18:
        pytest.skip("it needs PBS 18.1 or later")
