"""Running commands and servers for benchmarks and tests, always on loopback."""

import socket
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from tempfile import TemporaryFile
from typing import Any

import psutil

ASSAY = (sys.executable, "-m", "assay")


@dataclass(frozen=True)
class Finished:
    status: int
    output: str
    seconds: float
    megabytes: float  # the peak, over the process and its children


def family(process: subprocess.Popen) -> list[psutil.Process]:
    with suppress(psutil.Error):
        return [parent := psutil.Process(process.pid), *parent.children(recursive=True)]
    return []


def measured(*command: object, **options: Any) -> Finished:
    start, peak = time.perf_counter(), 0
    with TemporaryFile("w+") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        while process.poll() is None:
            with suppress(psutil.Error, subprocess.TimeoutExpired):
                peak = max(peak, sum(member.memory_info().rss for member in family(process)))
                process.wait(0.25)
        log.seek(0)
        return Finished(process.returncode, log.read(), time.perf_counter() - start, peak / 1e6)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as server:
        return int(server.getsockname()[1])


@contextmanager
def background(
    *command: object, port: int | None = None, **options: Any
) -> Iterator[subprocess.Popen]:
    """Start a process, wait until it listens on `port`, and end it and its children afterwards."""
    with TemporaryFile("w+") as log:
        process = subprocess.Popen(list(map(str, command)), stdout=log, stderr=log, **options)
        try:
            deadline = time.monotonic() + 120
            while port and not _listens(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command} did not start:\n{log.read()[-3000:]}")
                time.sleep(0.1)
            yield process
        finally:
            for member in family(process):
                with suppress(psutil.Error):
                    member.kill()
            process.wait()


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
