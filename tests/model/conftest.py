import pytest

from tests.support import real_model


@pytest.fixture(scope="session")
def ollama():
    with real_model.serving() as url:
        yield url
