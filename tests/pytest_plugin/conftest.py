from tests.inner_pytest import run_pytest  # noqa: F401 - a fixture
