"""Journals for tests, written by the real journal from games that the real referee ran."""

import random
from contextlib import closing

from glee_mcp.games import FAMILIES, Match, random_move
from glee_mcp.journal.writer import Attribution, Journal

MARKUP = "<img src=x onerror=document.title=1></script><b id=injected>"
ESCAPE = "\x1b]0;taken\x07\x1b[2J\u202e"
FORMULA = '=HYPERLINK("x","y")'
HOSTILE = FORMULA + MARKUP + ESCAPE


def journal_of(home, name="ann", platform="local"):
    return closing(Journal(home, platform, name))


def record(journal, game_id, family="bargaining", me="player_1", *, seed=0, percentile=None, turns=None, text=None):
    """Play random moves, to the end or for `turns` of ours. As on a platform, our own last move is never read back.

    `text` is the opponent's name, and every message and reason.
    """
    rng, rules = random.Random(seed), FAMILIES[family]
    config = rules.draw(rng)
    if text:
        config |= {"messages_allowed": True, "seller_message_type": "text"}
    match = Match.start(family, config, seed)
    game = {"game_id": game_id, "game_family": family, "your_player": me, "opponent": {"type": "agent", "name": text}}
    played = []
    while not match.over:
        player, view = match.on_turn, match.view(match.on_turn)
        move = random_move(rules.menu(view), view, rng)
        if text and rules.menu(view).message != "off":
            move["message"] = text
        if player == me:
            game["game_state"] = view
            journal.saw_turn(game)
            if turns == sum(by == me for _, by, _ in played):
                return played
            journal.moved(game_id, view["round"], move, Attribution("policy", text or "Why not.", {"input_tokens": 10}))
        played.append((view["round"], player, match.play(move)))
    if player != me:
        game["game_state"] = match.view(me)
    journal.finished(game, match.state["result"])
    if percentile is not None:
        journal.reviewed(game_id, {"percentile": percentile, "revealed": text})
    return played
