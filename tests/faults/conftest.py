import pytest

from tests.support.processes import Installation
from tests.support.services import Postgres, Redis, new_database


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as started:
        yield started


@pytest.fixture
def redis():
    with Redis() as started:
        yield started


@pytest.fixture
def team(tmp_path, postgres, redis, service):
    """A workspace on PostgreSQL and Redis whose model is `service`. Its chain must verify afterwards."""
    variables = {"WORKBENCH_DATABASE_URL": new_database(postgres.url), "WORKBENCH_REDIS_URL": redis.url}
    with Installation(tmp_path / "home", WORKBENCH_LEASE_SECONDS="8", **variables) as installation:
        yield installation.connect(service)
        installation.run("audit", "verify", check=True)
