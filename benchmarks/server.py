"""The spamd protocol's rate on loopback, beside SpamAssassin's own spamd if it is installed."""

import shutil
import socket
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import cycle, islice

import data
import psutil
from measure import ENVIRONMENT, TEXTCLF, print_header, print_row

CLIENTS = 4


def check(port: int, message: bytes) -> None:
    with socket.create_connection(("127.0.0.1", port), 120) as connection:
        connection.sendall(
            b"CHECK SPAMC/1.5\r\nContent-length: %d\r\n\r\n" % len(message) + message
        )
        connection.shutdown(socket.SHUT_WR)
        assert b"Spam: " in connection.makefile("rb").read()


def rate(port: int, messages: list[bytes], count: int) -> float:
    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(check, [port] * count, islice(cycle(messages), count)))
    return count / (time.perf_counter() - start)


def started(*command: str) -> tuple[subprocess.Popen, int]:
    """Run a server, with a free port's number put after its last argument."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    process = subprocess.Popen(
        [*command[:-1], f"{command[-1]}{port}"], stderr=subprocess.DEVNULL, env=ENVIRONMENT
    )
    for _ in range(600):
        try:
            check(port, b"Subject: ready?\n\n")
            return process, port
        except ConnectionError:
            time.sleep(0.1)
    process.kill()
    raise SystemExit(f"{command[0]} did not start")


def server():
    messages = [path.read_bytes() for path, _, _ in data.mails()]
    print_header("Through the spamd protocol", "Mails a second", "Memory")
    process, port = started(TEXTCLF, "serve", "--port=0", "--spamd-port=")
    try:
        rate(port, messages, 2_000)
        ours = rate(port, messages, 2 * len(messages))
        before = psutil.Process(process.pid).memory_info().rss / 1e6
        rate(port, messages, 100_000)
        after = psutil.Process(process.pid).memory_info().rss / 1e6
    finally:
        process.terminate()
    print_row(
        "textclf serve", f"{ours:.0f}", f"{before:.0f} MB, and {after:.0f} MB after 100,000 more"
    )
    if spamd := shutil.which("spamd"):
        process, port = started(
            spamd, "--local", "--nouser-config", "--syslog=null", "--listen=127.0.0.1:"
        )
        try:
            print_row("spamd --local", f"{rate(port, messages[::20], 300):.0f}", "")
        finally:
            process.terminate()
    return [
        ("serve: mails a second", ours, ">=", 500),
        ("serve: MB gained over 100,000 requests", after - before, "<=", 20),
    ]
