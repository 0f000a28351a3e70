"""A child process. It reads [program, seconds, report file], and runs the program under limits."""

import contextlib
import faulthandler
import json
import math
import sys
from pathlib import Path

MEMORY_BYTES = 1 << 30
FILE_BYTES = 1 << 20


def _limit(seconds: float) -> None:
    if sys.platform != "win32":
        import resource

        for limit, most in (
            (resource.RLIMIT_AS, MEMORY_BYTES),
            (resource.RLIMIT_FSIZE, FILE_BYTES),
            (resource.RLIMIT_CPU, math.ceil(seconds) + 2),
            (resource.RLIMIT_CORE, 0),
        ):
            with contextlib.suppress(ValueError, OSError):  # macOS refuses a limit on memory
                resource.setrlimit(limit, (most, most))


def main() -> None:
    from human_eval.execution import reliability_guard

    program, seconds, report_path = json.load(sys.stdin)
    # Only the report says "passed", so code that exits early with status 0 does not pass.
    with Path(report_path).open("w", encoding="utf-8", errors="replace") as report:
        faulthandler.dump_traceback_later(seconds, exit=True)
        _limit(seconds)
        reliability_guard()
        try:
            exec(program, {"__name__": "solution"})
        except BaseException as error:
            report.write(f"failed: {type(error).__name__}: {error}"[:1000])
        else:
            report.write("passed")


if __name__ == "__main__":
    main()
