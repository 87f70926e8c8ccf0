"""What the benchmarks share."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
BUILD = HERE.parents[1] / "build"
PROGRAM = Path(os.environ.get("RETURNN_LINT", BUILD / "returnn-lint"))
CHECK = [PROGRAM, "check", "--no-settings", "--no-cache"]


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float
    status: int


def least(costs):
    return Cost(*map(min, zip(*costs, strict=True)))


def measure(*command, runs=5, cwd=None, env=None):
    """The fastest of some runs of a whole process."""
    costs = []
    for _ in range(runs):
        start = time.perf_counter()
        with subprocess.Popen(
            command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, cwd=cwd, env=env
        ) as process:
            _, status, usage = os.wait4(process.pid, 0)
            wall = time.perf_counter() - start
        if os.WIFSIGNALED(status):
            sys.exit(f"{command[:4]} was ended by a signal")
        costs.append(Cost(wall, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, status))
    return least(costs)


class Editor:
    def __init__(self, server):
        self.server = server

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.server.stdin.flush()

    def ask(self, method, params, **more):
        self.send(method, params, **more)
        size = int(self.server.stdout.readline().split(b":")[1])
        return json.loads(self.server.stdout.read(size + 2))

    def megabytes(self):
        return int(Path(f"/proc/{self.server.pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20

    def cpu(self):
        """The seconds that the server's threads have run, which other load on the machine hardly changes."""
        threads = Path(f"/proc/{self.server.pid}/task").iterdir()
        return sum(int((thread / "schedstat").read_text().split()[0]) for thread in threads) / 1e9
