"""Score the advisor's first reading of sellers' messages: `python -m benchmarks.advisor_reading FILE.jsonl`.

Each line of the file is {"text": ..., "label": ...}. A label is pitch (or yes), warning (or no), unclear, or
"not a pitch", which counts as a warning.
"""

import argparse
import json
import time
from collections import Counter
from pathlib import Path
from statistics import median

from glee_mcp.advisor.persuasion.seller_messages import read_message
from glee_mcp.errors import UsageError
from glee_mcp.text import one_line, read_text

LABELS = {"pitch": "yes", "yes": "yes", "warning": "no", "no": "no", "not a pitch": "no", "unclear": "unclear"}
NAMES = {"yes": "pitches", "no": "warnings", "unclear": "unclear"}


def labelled(path: Path) -> list[tuple[str, str]]:
    """Each message of the file, with the stance that its label stands for."""
    messages = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        if line.strip():
            try:
                row = json.loads(line)
                messages.append((row["text"][:], LABELS[row["label"].lower().replace("_", " ")]))
            except (ValueError, LookupError, TypeError, AttributeError):
                raise UsageError(f"Line {number} needs a text, and a label out of: {', '.join(LABELS)}.") from None
    if not messages:
        raise UsageError(f"{path} holds no messages.")
    return messages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--show", action="store_true", help="print each message that is not read as labelled")
    arguments = parser.parse_args()
    try:
        messages = labelled(arguments.file)
    except (UsageError, OSError) as error:
        parser.error(str(error))
    read_message("")  # builds the word lists
    counts: dict[str, Counter[str]] = {label: Counter() for label in NAMES}
    times = []
    for text, label in messages:
        start = time.process_time()
        stance = read_message(text).stance
        times.append(1000 * (time.process_time() - start))
        counts[label][stance] += 1
        if arguments.show and stance != label:
            print(f"{label}, read as {stance}: {one_line(text, 400)}")
    for label, read in counts.items():
        if total := read.total():
            shares = ", ".join(f"{read[stance]} ({read[stance] / total:.1%}) as {NAMES[stance]}" for stance in NAMES)
            print(f"{total} {NAMES[label]}: {shares}")
    print(f"A message takes {median(times):.2f} ms at the median, and {max(times):.2f} ms at most.")


if __name__ == "__main__":
    main()
