"""A child process. For each line of [right answer, reply, seconds] it prints true or false, or exits on overrun."""

import faulthandler
import json
import sys


def main() -> None:
    from math_verify import parse, verify

    print("ready", flush=True)
    for line in sys.stdin:
        right, reply, seconds = json.loads(line)
        faulthandler.dump_traceback_later(seconds, exit=True)
        # Bare LaTeX, as the published sets give it, is read only between delimiters.
        delimited = "$" in right.replace(r"\$", "") or r"\boxed" in right
        gold = parse(right if delimited else f"${right}$", parsing_timeout=None)
        same = verify(gold, parse(reply, parsing_timeout=None), timeout_seconds=None)
        faulthandler.cancel_dump_traceback_later()
        print(json.dumps(bool(same)), flush=True)


if __name__ == "__main__":
    main()
