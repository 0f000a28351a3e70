"""Write glee_mcp/advisor/fitted/FAMILY.json. The same code gives the same files."""

import argparse
import json
import random
import sys
from pathlib import Path

from glee_mcp.advisor.curves import FITTED, FORMAT
from glee_mcp.games import Json
from scripts.fit_advisor import persuasion
from scripts.fit_advisor.haggling import BargainingPopulation, NegotiationPopulation
from scripts.fit_advisor.rivals import randomised_field

POPULATIONS = {"bargaining": BargainingPopulation, "negotiation": NegotiationPopulation}
FITS = (*POPULATIONS, "persuasion")
FIELDS = 40
"""How many randomised fields the opponents are drawn from."""


def fit(family: str, effort: float) -> Json:
    rng, fields = random.Random(family), [randomised_field(seed) for seed in range(FIELDS)]
    if family not in POPULATIONS:
        return persuasion.fit(fields, rng, effort)
    return POPULATIONS[family]().tables(fields, rng, effort)


def _text(value: object, depth: int = 0) -> str:
    """JSON with one kind or one curve to a line, so that a refit reads well as a diff."""
    if isinstance(value, dict) and (depth < 2 or "kinds" in value):
        return "{\n" + ",\n".join(f'"{key}":{_text(each, depth + 1)}' for key, each in value.items()) + "\n}"
    if isinstance(value, list) and isinstance(value[0], dict):
        return "[\n" + ",\n".join(_text(each, depth + 1) for each in value) + "\n]"
    return json.dumps(value, separators=(",", ":"))


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.fit_advisor", description=__doc__)
    parser.add_argument("families", nargs="*", metavar="FAMILY", help=f"any of {', '.join(FITS)}; all by default")
    parser.add_argument("--effort", type=float, default=1.0, help="scales the number of games")
    parser.add_argument("--out", type=Path, default=FITTED, help="the folder to write to")
    arguments = parser.parse_args()
    if unknown := [family for family in arguments.families if family not in FITS]:
        parser.error(f"there is no fit for {unknown[0]!r}; choose from {', '.join(FITS)}")
    if not 0.05 <= arguments.effort <= 100:
        parser.error("--effort must be between 0.05 and 100")
    if not arguments.out.is_dir():
        parser.error(f"--out must be a folder, and {arguments.out} is none")
    for family in arguments.families or FITS:
        tables = {"format": FORMAT, **fit(family, arguments.effort)}
        path = arguments.out / f"{family}.json"
        path.write_text(_text(tables) + "\n", encoding="utf-8", newline="\n")
        print(f"Wrote {path}", file=sys.stderr)


if __name__ == "__main__":
    main()
