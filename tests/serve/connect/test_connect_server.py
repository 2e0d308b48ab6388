"""The Spark Connect server: who may come in, what they reach, and how it bears retries and crowds."""

import signal
import subprocess
import uuid
from contextlib import contextmanager

import grpc
import pytest
from pyspark.sql.connect import proto

from judges.readers import deltalake_rows, pyiceberg_rows
from support import assert_same_rows
from support.connect import client_command, client_environment, run_client, serve

ENDLESS = "SELECT count(*) FROM range(1000000000000) WHERE id % 1000003 = -1"


def sql_request(statement, session):
    plan = proto.Plan(command=proto.Command(sql_command=proto.SqlCommand(sql=statement)))
    option = proto.ExecutePlanRequest.RequestOption(reattach_options=proto.ReattachOptions(reattachable=True))
    return proto.ExecutePlanRequest(
        session_id=session, operation_id=str(uuid.uuid4()), plan=plan, request_options=[option]
    )


def stub_of(server):
    return proto.SparkConnectServiceStub(
        grpc.insecure_channel(f"127.0.0.1:{server.port}", [("grpc.max_receive_message_length", -1)])
    )


@pytest.mark.sanitized
def test_a_retried_request_never_writes_twice(lake):
    lake.sql("CREATE TABLE t (a int) USING iceberg")
    request = sql_request("INSERT INTO t VALUES (1)", "one")
    handle = {"session_id": "one", "operation_id": request.operation_id}
    with serve(lake) as server:
        stub = stub_of(server)
        first = list(stub.ExecutePlan(request))
        assert list(stub.ExecutePlan(request)) == first
        after = proto.ReattachExecuteRequest(**handle, last_response_id=first[0].response_id)
        assert list(stub.ReattachExecute(after)) == first[1:]
        stub.ReleaseExecute(proto.ReleaseExecuteRequest(**handle, release_all={}))
        for call in (stub.ExecutePlan(request), stub.ReattachExecute(after)):
            with pytest.raises(grpc.RpcError, match="ran before"):
                list(call)
    # These two words make a client send its request again.
    with serve(lake) as server, pytest.raises(grpc.RpcError, match="cannot tell") as error:
        list(stub_of(server).ReattachExecute(after))
    assert "NOT_FOUND" not in error.value.details()
    assert lake.sql("SELECT * FROM t") == [(1,)]


def test_results_stream_and_can_be_interrupted(lake):
    with serve(lake) as server:
        run_client(
            f"""
            import itertools, threading, time
            from pytest import raises
            for row in itertools.islice(spark.range(100_000).toLocalIterator(), 2):
                assert spark.range(row.id).count() == row.id
            endless = spark.range(10**15).toLocalIterator()
            assert next(endless).id == 0
            assert spark.interruptAll()
            endless.close()  # if it is left to Python's exit, grpcio's finalizer can wait for a lock for ever
            unread = spark.range(10**15).select(F.concat(F.lit("x" * 2000), "id")).toLocalIterator()
            next(unread)
            assert spark.range(2).count() == 2
            with raises(Exception, match="unread"): sum(1 for _ in unread)

            def interrupt():
                while not spark.interruptTag("slow"): time.sleep(0.1)
            query = spark.sql({ENDLESS!r})
            spark.addTag("slow")
            threading.Thread(target=interrupt).start()
            with raises(Exception, match="OPERATION_CANCELED"): query.collect()
            assert spark.range(2).count() == 2
            """,
            server.url,
        )


@contextmanager
def silent_client(server):
    """Gives the session of a client that started a query, and then went silent with its connection open."""
    code = f"""
        import os, signal
        rows = spark.sql({ENDLESS!r})
        request = spark.client._execute_plan_request_with_metadata()
        request.plan.CopyFrom(rows._plan.to_proto(spark.client))
        responses = spark.client._stub.ExecutePlan(request)
        next(responses)
        print(request.session_id, flush=True)
        os.kill(os.getpid(), signal.SIGSTOP)
    """
    command = client_command(code, server.url)
    with subprocess.Popen(command, env=client_environment(), stdout=subprocess.PIPE, text=True) as client:
        try:
            session = client.stdout.readline().strip()
            assert session
            yield session
        finally:
            client.kill()


def test_the_query_of_a_killed_client_is_cancelled_and_a_slow_client_keeps_its_result(lake):
    endless = proto.Relation(sql=proto.SQL(query=ENDLESS))
    with serve(lake, "--conf=spark.sandur.threads=1") as server, silent_client(server) as silent:
        stub = stub_of(server)

        def ask(session, relation):
            request = sql_request("", session)
            request.plan.root.CopyFrom(relation)
            responses = stub.ExecutePlan(request)
            assert next(responses).HasField("schema")
            return request, responses

        _, slow = ask("slow", proto.Relation(sql=proto.SQL(query="SELECT id FROM range(10000000)")))
        request, broken = ask("killed", endless)
        broken.cancel()
        # This waits for the session's turn.
        version = proto.AnalyzePlanRequest(session_id="killed", spark_version={})
        assert stub.AnalyzePlan(version, timeout=40).spark_version.version
        again = proto.ReattachExecuteRequest(session_id="killed", operation_id=request.operation_id)
        with pytest.raises(grpc.RpcError, match="OPERATION_CANCELED"):
            list(stub.ReattachExecute(again))
        silenced = proto.AnalyzePlanRequest(session_id=silent, spark_version={})
        assert stub.AnalyzePlan(silenced, timeout=30).spark_version.version
        assert sum(response.arrow_batch.row_count for response in slow) == 10_000_000

        # To give a pivot's columns, the server runs a query. Nobody can reattach to that.
        column = proto.Expression(expression_string={"expression": "`count(1)`"})
        total = proto.Expression(expression_string={"expression": "sum(1)"})
        pivot = proto.Aggregate(
            input=endless, group_type="GROUP_TYPE_PIVOT", pivot={"col": column}, aggregate_expressions=[total]
        )
        schema = proto.AnalyzePlanRequest(
            session_id="killed", schema={"plan": {"root": {"aggregate": pivot}}}
        )
        with pytest.raises(grpc.RpcError, match="DEADLINE_EXCEEDED"):
            stub.AnalyzePlan(schema, timeout=0.5)
        assert stub.AnalyzePlan(version, timeout=15).spark_version.version


def test_an_interrupt_just_before_the_engine_starts_is_not_lost(lake):
    # The schema comes once the query is analyzed, and so many columns take a while to hand to the engine.
    sums = ", ".join(f"sum(id % {n})" for n in range(2, 500))
    query = proto.Relation(sql=proto.SQL(query=f"SELECT {sums} FROM range(1000000000000)"))
    with serve(lake) as server:
        stub = stub_of(server)
        for _ in range(10):
            request = proto.ExecutePlanRequest(session_id="one", plan=proto.Plan(root=query))
            responses = stub.ExecutePlan(request, timeout=60)
            assert next(responses).HasField("schema")
            assert stub.Interrupt(proto.InterruptRequest(session_id="one")).interrupted_ids
            with pytest.raises(grpc.RpcError, match="OPERATION_CANCELED"):
                list(responses)


@pytest.mark.sanitized
def test_clients_keep_their_views_and_settings_apart_and_learn_what_is_not_supported(lake):
    with serve(lake, "--conf=spark.hadoop.fs.s3a.secret.key=hunter2") as server:
        run_client(
            f"""
            from pytest import raises
            other = SparkSession.builder.remote({server.url!r}).create()
            spark.range(1).createTempView("v")
            spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
            assert not other.catalog.tableExists("v")
            assert other.conf.get("spark.sql.session.timeZone") == "UTC"
            assert "hunter2" not in spark.conf.get("spark.hadoop.fs.s3a.secret.key")
            with raises(Exception, match="kafka is not supported"): spark.readStream.format("kafka").load().schema
            with raises(Exception, match="rdd"): spark.range(1).rdd
            """,
            server.url,
        )


def test_a_client_reaches_only_what_is_allowed(lake, tmp_path):
    for name in ("secret", "open"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "rows.csv").write_text(f"a\n{name}\n")
    lake.sql("CREATE TABLE t USING iceberg AS SELECT 1 AS a")
    (lake.path / "Files/folder").symlink_to(tmp_path / "secret")
    (lake.path / "Files/raw").mkdir()
    (lake.path / "Files/raw/file.csv").symlink_to(tmp_path / "secret/rows.csv")
    secret = tmp_path / "secret"
    attempts = [
        [f"SELECT * FROM csv.`{secret}/rows.csv`"],
        [f"SELECT * FROM csv.`file://{secret}`"],
        ["SELECT * FROM csv.`../secret/rows.csv`"],
        ["SELECT * FROM csv.`Files/folder/rows.csv`"],
        ["SELECT * FROM csv.`Files/raw/file.csv`"],
        ["SELECT * FROM csv.`Files/raw/*.csv`"],
        [f"SELECT * FROM read_text('{secret}/rows.csv')"],
        [f"BEGIN DECLARE p = 'csv.`{secret}`'; SELECT * FROM IDENTIFIER(p); END"],
        [f"CREATE FUNCTION f() RETURN SELECT max(_c0) FROM csv.`{secret}`"],
        [f"CREATE TABLE e (a string) USING csv LOCATION '{secret}'"],
        [f"EXECUTE IMMEDIATE 'INSERT OVERWRITE DIRECTORY ? USING csv SELECT 1' USING '{secret}'"],
        ["SELECT getenv('HOME')"],
        ["SELECT current_setting('temp_directory')"],
        [f"SET spark.sandur.spillFolder = {secret}"],
        [f"ALTER TABLE t SET TBLPROPERTIES ('write.data.path' = '{secret}')", "INSERT INTO t VALUES (2)"],
        [
            "SET spark.sql.catalog.c = org.apache.iceberg.spark.SparkCatalog",
            "SET spark.sql.catalog.c.type = hadoop",
            f"SET spark.sql.catalog.c.warehouse = {secret}",
            "CREATE TABLE c.db.t (a int) USING iceberg",
        ],
    ]
    with serve(lake, "--allow", tmp_path / "open") as server:
        run_client(
            f"""
            from pytest import raises
            assert spark.read.csv("{tmp_path}/open", header=True).first().a == "open"
            for *setup, last in {attempts!r}:
                for statement in setup: spark.sql(statement)
                with raises(Exception, match="--allow|function|session starts"): print(last, spark.sql(last).collect())
            """,
            server.url,
        )
    assert [path.name for path in secret.iterdir()] == ["rows.csv"]


def test_another_address_needs_a_token(lake):
    assert "needs a token" in lake.run("serve", "--host=0.0.0.0", status=2).stderr


def test_the_token_is_checked_and_tls_can_be_used(lake, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = (
        "req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(
        ["openssl", *request.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True
    )
    with serve(lake, "--token=sesame", "--tls-key", key, "--tls-certificate", certificate) as server:
        channel = grpc.secure_channel(
            f"127.0.0.1:{server.port}", grpc.ssl_channel_credentials(certificate.read_bytes())
        )
        for headers in ([], [("authorization", "Bearer sesam")], [("sandur-token", "")]):
            with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
                list(
                    proto.SparkConnectServiceStub(channel).ExecutePlan(
                        sql_request("CREATE NAMESPACE x", "one"), metadata=headers
                    )
                )
        trust = {"GRPC_DEFAULT_SSL_ROOTS_FILE_PATH": str(certificate)}
        assert (
            run_client("print(spark.range(3).count())", f"{server.url}/;use_ssl=true;token=sesame", env=trust)
            == "3\n"
        )
    assert lake.fingerprint() == {}


def test_sixteen_clients_and_one_killed_in_mid_write(lake):
    lake.sql("CREATE TABLE t (client bigint, id bigint) USING iceberg", "CALL system.create_shortcut('t')")
    lake.sql(
        "CREATE TABLE big (id bigint) USING iceberg TBLPROPERTIES ('write.target-file-size-bytes' = '100000')"
    )
    rows = 20_000_000
    with serve(lake) as server:
        code = f"spark.range({rows}).writeTo('big').append()"
        with subprocess.Popen(client_command(code, server.url), env=client_environment()) as victim:
            crowd = f"""
                import pathlib, os, time
                from concurrent.futures import ThreadPoolExecutor
                def work(client):
                    own = SparkSession.builder.remote({server.url!r}).create()
                    for step in range(3):
                        own.range(step, step + 1).select(F.lit(client).alias("client"), "id").writeTo("t").append()
                        assert own.table("t").filter(F.col("client") == client).count() == step + 1
                with ThreadPoolExecutor(15) as pool:
                    done = pool.map(work, range(15))
                    while not pathlib.Path("{lake.table_path("big")}/data").exists(): time.sleep(0.005)
                    os.kill({victim.pid}, 9)
                    list(done)
            """
            run_client(crowd, server.url)
        assert victim.returncode == -signal.SIGKILL
        assert run_client("print(spark.table('t').count())", server.url) == "45\n"
    expected = [(client, step) for client in range(15) for step in range(3)]
    assert_same_rows(pyiceberg_rows(lake.table_path("t")), expected)
    assert_same_rows(deltalake_rows(lake.shortcut_path("t")), expected)
    assert lake.sql("SELECT count(*), sum(id) FROM big")[0] in [(0, None), (rows, rows * (rows - 1) // 2)]
