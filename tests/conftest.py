"""Fixtures of the end-to-end tests. The classes behind them are in support/ and judges/."""

import os
import signal
from contextlib import ExitStack, nullcontext
from pathlib import Path

import pytest

pytest.register_assert_rewrite("judges", "support")

from judges import DeltaSpark, OldSpark, Spark  # noqa: E402
from judges.recorded import RecordedDeltaSpark, RecordedSpark  # noqa: E402
from judges.spark import private_server  # noqa: E402
from judges.twins import twins  # noqa: E402, F401
from support import ROOT, Lake  # noqa: E402
from support.needs import require  # noqa: E402

pytest_plugins = ["support.sanitizers"]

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

# With this set, each client would compile PySpark 4 again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)

# The files that take longest start first, so that the workers end together.
LONGEST = """
    scale_out delta_random queries faults expressions schema_merge golden parity tpcds dataframes connect_server
    store_contract delta_statements
    shortcut_versions object_stores delta_reading read_files repeatable_frames report_page rest_kit row_changes
    shortcut_columns random_statements delta_races delta_faults
"""

# The variables that name the sockets of running Sparks.
SOCKETS = {Spark: "SANDUR_TEST_SPARK", DeltaSpark: "SANDUR_TEST_DELTA_SPARK"}


def server_of(judge):
    warm = os.environ.get(SOCKETS[judge])
    return nullcontext(Path(warm)) if warm else private_server(judge)


def default_lake(path):
    lake = Lake(path)
    lake.conf.pop("spark.sql.sources.default", None)
    return lake


def pytest_addoption(parser):
    parser.addoption(
        "--long", action="store_true", help="run the long forms, and renew Spark's recorded answers"
    )
    parser.addoption("--seeds", metavar="FIRST:END", help="the seeds of the random tests")
    parser.addoption("--steps", type=int, help="the statements in each random test")


def pytest_configure(config):
    if config.getoption("numprocesses", None):
        # The workers share one JVM of each Spark: a second would load and compile all the same classes again.
        stack = ExitStack()
        config.add_cleanup(stack.close)
        for judge, variable in SOCKETS.items():
            os.environ[variable] = str(stack.enter_context(server_of(judge)))


def pytest_collection_modifyitems(config, items):
    if not config.getoption("long"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("long")])
        items[:] = [item for item in items if not item.get_closest_marker("long")]
    if hasattr(config, "workerinput"):
        places = {f"test_{name}": place for place, name in enumerate(LONGEST.split())}
        items.sort(key=lambda item: places.get(item.path.stem, len(places)))


def pytest_generate_tests(metafunc):
    if "random_seed" in metafunc.fixturenames:
        option = metafunc.config.getoption
        first, end = (option("seeds") or ("0:3" if option("long") else "0:1")).split(":")
        metafunc.parametrize("random_seed", range(int(first), int(end)))


@pytest.fixture(scope="session")
def long(pytestconfig):
    """Whether a test takes its long form. The short one makes the same checks, on fewer or smaller cases."""
    return pytestconfig.getoption("long")


@pytest.fixture(scope="session")
def steps(pytestconfig, long):
    """The number of statements in a random test."""
    return pytestconfig.getoption("steps") or (10 if long else 5)


@pytest.fixture
def lake(tmp_path):
    """An empty lakehouse named `lake`."""
    return Lake(tmp_path / "lake")


@pytest.fixture(scope="module")
def module_lake(tmp_path_factory):
    """A lakehouse named `lake` that the tests of one file share."""
    return Lake(tmp_path_factory.mktemp("module") / "lake")


@pytest.fixture
def delta_lake(tmp_path):
    """The same folder as `lake`, with the product's own defaults: a table is Delta unless one says otherwise."""
    return default_lake(tmp_path / "lake")


@pytest.fixture(scope="module")
def module_delta_lake(tmp_path_factory):
    """The same for the tests of one file."""
    return default_lake(tmp_path_factory.mktemp("module") / "lake")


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
def spark_socket():
    with server_of(Spark) as socket:
        yield socket


@pytest.fixture(scope="session")
def delta_spark_socket():
    with server_of(DeltaSpark) as socket:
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


@pytest.fixture
def recorded_spark(spark_socket, tmp_path_factory, long):
    """A session that shares no files with the test, and so can give the answers of an earlier run."""
    with RecordedSpark(spark_socket, tmp_path_factory.mktemp("recorded"), renew=long) as session:
        yield session


@pytest.fixture(scope="module")
def module_recorded_spark(spark_socket, tmp_path_factory, long):
    """The same for the tests of one file."""
    with RecordedSpark(spark_socket, tmp_path_factory.mktemp("recorded"), renew=long) as session:
        yield session


@pytest.fixture
def old_spark(lake):
    """As spark, for Spark 3.5. It takes a JVM of its own, so keep it to one test."""
    with private_server(OldSpark) as socket, OldSpark(socket, lake.path) as session:
        yield session


@pytest.fixture
def delta_spark(delta_spark_socket, delta_lake):
    """A session of Delta 4.2 on Spark 4.1 whose tables are in the Tables/ folder of `delta_lake`."""
    with DeltaSpark(delta_spark_socket, delta_lake.path) as session:
        yield session


@pytest.fixture(scope="module")
def module_delta_spark(delta_spark_socket, module_delta_lake):
    """The same for `module_delta_lake`."""
    with DeltaSpark(delta_spark_socket, module_delta_lake.path) as session:
        yield session


@pytest.fixture
def recorded_delta_spark(delta_spark_socket, tmp_path_factory, long):
    """As recorded_spark, for Delta 4.2 on Spark 4.1."""
    with RecordedDeltaSpark(delta_spark_socket, tmp_path_factory.mktemp("recorded"), renew=long) as session:
        yield session


@pytest.fixture(scope="module")
def module_recorded_delta_spark(delta_spark_socket, tmp_path_factory, long):
    """The same for the tests of one file."""
    with RecordedDeltaSpark(delta_spark_socket, tmp_path_factory.mktemp("recorded"), renew=long) as session:
        yield session
