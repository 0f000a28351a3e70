"""Time from starting `glee-mcp` to its first `tools/list` reply, against a bare MCPServer's in the same run.

    python benchmarks/server_startup.py [--runs 15]

The two start in turns, from the root folder, after one start each that fills the caches. The verdict is the median of
the pairs' ratios in wall time. CPU time, which other load disturbs less, is shown beside it (not on Windows).
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

TARGET_RATIO = 1.1
SERVERS = {
    "bare MCPServer": [sys.executable, "-c", "from mcp.server import MCPServer; MCPServer('bare').run()"],
    "glee-mcp": [sys.executable, "-P", "-m", "glee_mcp", "serve"],
}
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}


def first_list(command: list[str], env: dict[str, str]) -> tuple[float, float]:
    """The wall and CPU seconds until the reply."""
    before, started = os.times(), time.perf_counter()
    pipe = subprocess.PIPE
    with subprocess.Popen(command, cwd=Path.cwd().anchor, env=env, stdin=pipe, stdout=pipe) as server:
        assert server.stdin and server.stdout
        for message in (
            {"id": 1, "method": "initialize", "params": HELLO},
            {"method": "notifications/initialized"},
            {"id": 2, "method": "tools/list"},
        ):
            server.stdin.write(json.dumps({"jsonrpc": "2.0", **message}).encode() + b"\n")
            server.stdin.flush()
            if "id" in message:
                reply = json.loads(server.stdout.readline())
        wall = time.perf_counter() - started
        server.kill()  # so that neither is charged for its exit
    assert "tools" in reply["result"], reply
    after = os.times()
    return wall, after.children_user + after.children_system - before.children_user - before.children_system


def main() -> None:
    parser = argparse.ArgumentParser(description="Time the first tools/list against a bare MCPServer's.")
    parser.add_argument("--runs", type=int, default=15)
    runs = parser.parse_args().runs
    times: dict[str, list[tuple[float, float]]] = {name: [] for name in SERVERS}
    with tempfile.TemporaryDirectory() as home:
        env = {name: value for name, value in os.environ.items() if not name.startswith(("GLEE_", "PYTHON"))}
        env["GLEE_HOME"] = home
        for command in SERVERS.values():
            first_list(command, env)
        for run in range(runs):
            for name in sorted(SERVERS, reverse=bool(run % 2)):
                times[name].append(first_list(SERVERS[name], env))
    for name, each in times.items():
        print(f"{name:<15} {median(wall for wall, _ in each):.2f} s wall, {median(cpu for _, cpu in each):.2f} s CPU")
    pairs = list(zip(*times.values(), strict=True))
    ratios = sorted(ours[0] / bare[0] for bare, ours in pairs)
    print(f"Wall ratio {median(ratios):.2f} (pairs from {ratios[0]:.2f} to {ratios[-1]:.2f}), target {TARGET_RATIO}")
    if all(bare[1] for bare, _ in pairs):
        print(f"CPU ratio {median(ours[1] / bare[1] for bare, ours in pairs):.2f}")
    sys.exit(median(ratios) > TARGET_RATIO)


if __name__ == "__main__":
    main()
