"""Fixtures of the end-to-end tests. The classes behind them are in support/ and judges/."""

import os
import signal
from pathlib import Path

import pytest

pytest.register_assert_rewrite("judges", "support")

from judges import Spark  # noqa: E402
from judges.spark import private_server  # noqa: E402
from judges.twins import twins  # noqa: E402, F401
from support import ROOT, Lake  # noqa: E402
from support.needs import require  # noqa: E402

# No SDK in any test may find the machine's own credentials, or ask a metadata service for them.
for name in [name for name in os.environ if name.startswith(("AWS_", "AZURE_"))]:
    del os.environ[name]
os.environ.update(
    AWS_EC2_METADATA_DISABLED="true",
    AWS_CONFIG_FILE=os.devnull,
    AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    AZURE_TOKEN_CREDENTIALS="EnvironmentCredential",
)

# A shell makes its background jobs ignore Ctrl-C, and the tests that send one would then never end.
signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_addoption(parser):
    parser.addoption("--seeds", default="0:2", metavar="FIRST:END", help="the seeds of the random tests")
    parser.addoption("--steps", type=int, default=10, help="the statements in each random test")


def pytest_generate_tests(metafunc):
    if "random_seed" in metafunc.fixturenames:
        first, end = metafunc.config.getoption("seeds").split(":")
        metafunc.parametrize("random_seed", range(int(first), int(end)))


@pytest.fixture
def lake(tmp_path):
    """An empty lakehouse named `lake`."""
    return Lake(tmp_path / "lake")


@pytest.fixture(scope="module")
def module_lake(tmp_path_factory):
    """A lakehouse named `lake` that the tests of one file share."""
    return Lake(tmp_path_factory.mktemp("module") / "lake")


@pytest.fixture(scope="session")
def shared():
    """The folder of public test data beside the checkout."""
    folder = ROOT.parent / "shared"
    require(folder.is_dir(), f"the public test data is not at {folder}")
    return folder


@pytest.fixture(scope="session")
def corpus(shared):
    """The folder of tables that other engines wrote. Copy one before writing to it."""
    return shared / "corpus"


@pytest.fixture(scope="session")
def spark_socket(tmp_path_factory):
    if warm := os.environ.get("SANDUR_TEST_SPARK"):
        yield Path(warm)
    else:
        with private_server(tmp_path_factory.mktemp("spark") / "spark.log") as socket:
            yield socket


@pytest.fixture
def spark(spark_socket, lake):
    """A session of real Spark whose default catalog is the warehouse of `lake`."""
    with Spark(spark_socket, lake.path) as session:
        yield session


@pytest.fixture(scope="module")
def module_spark(spark_socket, module_lake):
    """The same for `module_lake`."""
    with Spark(spark_socket, module_lake.path) as session:
        yield session
