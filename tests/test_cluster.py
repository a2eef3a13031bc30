import os
import subprocess
import sys
import time

import pytest
from conftest import MAIL, REVIEWS, TEXTCLF, run

pytest.importorskip("distributed")


@pytest.fixture
def cluster(tmp_path):
    from distributed import Client

    def start(*arguments):
        local = ["--host", "127.0.0.1", "--no-dashboard", "--scheduler-file", tmp_path / "address"]
        command = [sys.executable, "-m", "dask", *arguments, *local]
        return subprocess.Popen(command, stderr=subprocess.DEVNULL, cwd=tmp_path)

    processes = [start("scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0")]
    processes += [start("worker", "--no-nanny", "--nthreads", "1") for _ in range(2)]
    try:
        with Client(scheduler_file=tmp_path / "address", timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            yield client, processes[1]
    finally:
        for process in processes:
            process.kill(), process.wait()


def test_the_same_rows_though_a_worker_dies(cluster, review_file, write):
    client, worker = cluster
    files = [write(f"{n}.txt", f"wonderful {n}\nawful {n}\n" * 500) for n in range(30)]
    arguments = [
        "predict",
        review_file,
        *files,
        os.path.relpath(MAIL),
        REVIEWS,
        "--format",
        "jsonl",
    ]
    command = [TEXTCLF, *arguments, "--threshold", "0.6", "--scheduler", client.scheduler.address]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        first = process.stdout.readline()  # The full pipe now holds it, with most files to come.
        worker.kill(), time.sleep(0.2)
        assert process.poll() is None
        output = first + process.stdout.read()
    assert process.returncode == 0 and output == run(*arguments, "--threshold", "0.6").stdout

    failed = run("predict", review_file, write("bad.jsonl", "{"), *command[-2:], status=1)
    assert "bad.jsonl: Line 1" in failed.err
