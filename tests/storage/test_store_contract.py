"""Runs the one contract suite, tests/storage/contract_test.cc, on every store."""

import subprocess

import pytest

from support.faults import TEST_BINARIES
from support.relay import spoil
from support.stores import CLOUDS, STORES, StoredLake


def run_contract(lake, tests="*"):
    done = subprocess.run(
        [TEST_BINARIES / "sandur_unit_tests", f"--gtest_filter=StoreContract.{tests}"],
        env={**lake.env, "SANDUR_CONTRACT_LOCATION": f"{lake.location}/Files"},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "[       OK ]" in done.stdout


@pytest.mark.parametrize("store", STORES)
def test_contract(store, tmp_path):
    run_contract(StoredLake(store, tmp_path))


def test_contract_with_the_habits_of_onelake(tmp_path):
    lake = StoredLake("onelake", tmp_path)
    with lake.relayed() as relay:
        relay.delay_seconds = 0.001
        run_contract(lake, "*:-*ManyPages*")
    assert any("marker" in request.query for request in relay.requests)


@pytest.mark.parametrize("kind", ["before", "after", "lost"])
@pytest.mark.parametrize("store", CLOUDS)
def test_contract_when_every_request_fails_once(store, kind, tmp_path):
    seen = set()

    def fail_once(request, forward):
        identity = (
            request.method,
            request.path,
            request.query.get("prefix"),
            request.headers.get("range"),
            hash(request.body),
        )
        if identity in seen:
            return forward()
        seen.add(identity)
        return spoil(kind, forward)

    lake = StoredLake(store, tmp_path)
    with lake.relayed() as relay:
        relay.behaviour = fail_once
        run_contract(lake, "*PutIfAbsent*:*Large*:*Moves*")
