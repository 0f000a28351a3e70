"""Play a field's pools and write its tables: `python -m glee_mcp.arena.house.freeze FIELD [FAMILY ...]`."""

import argparse
import hashlib
import json
import random
import sys
from typing import cast

from glee_mcp.arena.house import FIELDS, Field
from glee_mcp.arena.house.pooling import pooling_of
from glee_mcp.arena.house.pools import RankingTable
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Action, Json, Match, Menu, Move, play, random_move

POOL_GAMES = 2000
"""The games in each frozen pool. Over a family's 60 or more pools, the sampling error is about 5 rating points."""
FINGERPRINT_GAMES = 24
"""The games that each type plays in each seat for the fingerprint."""


def fingerprint(field: Field, family: str) -> str:
    """A hash of every type's share, traits and moves, against its own field and against random play."""
    digest = hashlib.sha256()
    rng = random.Random(family)
    rules = FAMILIES[family]

    def at_random(view: Json) -> Action:
        return random_move(cast(Menu, rules.menu(view)), view, rng)

    for player in PLAYERS:
        for kind in field.kinds(family, player):
            digest.update(json.dumps([kind.name, kind.share, kind.traits]).encode())
            for game in range(FINGERPRINT_GAMES):
                config, seed = rules.draw(rng), rng.getrandbits(63)
                players = dict.fromkeys(PLAYERS, at_random)
                players[player] = field.opponent(family, player, config, seed, kind.name).move
                if game % 3:
                    players[OTHER[player]] = field.opponent(family, OTHER[player], config, seed).move
                match = Match.start(family, config, seed)
                match.log = log = list[Move]()
                play(match, players)
                moves = [move.action for move in log]
                digest.update(json.dumps(moves, sort_keys=True).encode())
    return digest.hexdigest()[:16]


def play_table(field: Field, family: str, games: int) -> RankingTable:
    configs = {pooling_of(family).key(config): config for config in FAMILIES[family].grid()}
    pools = {key: field.play_pools(family, config, games) for key, config in configs.items()}
    return RankingTable(field.version, fingerprint(field, family), pools)


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description="Play a field's pools and write its tables.")
    parser.add_argument("field", choices=FIELDS)
    parser.add_argument("families", nargs="*", metavar="family", help="default: all of the field's")
    parser.add_argument("--games", type=int, default=POOL_GAMES, help="games in each pool (default: %(default)s)")
    options = parser.parse_args(arguments)
    field = FIELDS[options.field]
    if options.games < 1:
        parser.error("--games must be at least 1")
    if unknown := [family for family in options.families if family not in field.mixes]:
        parser.error(f"the field has no family {unknown[0]!r}; choose from {', '.join(field.mixes)}")
    for family in options.families or field.mixes:
        path = RankingTable.path(field.name, family)
        if path.exists() and (table := RankingTable.read(path)).version == field.version:
            if table.fingerprint != fingerprint(field, family):
                sys.exit(f"The {family} opponents changed, but the version is still {field.version}. Raise it first.")
            print(f"{path.name} is up to date", file=sys.stderr)
            continue
        play_table(field, family, options.games).write(path)
        print(f"Wrote {path.name}", file=sys.stderr)


if __name__ == "__main__":
    main()
