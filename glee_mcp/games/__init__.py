"""Each family's rules, views, wording, scoring and measures. Pure and seeded; it imports nothing else of ours."""

from glee_mcp.games.family import Family
from glee_mcp.games.match import FORFEITS, MAX_ATTEMPTS, Match
from glee_mcp.games.measures import measures_for
from glee_mcp.games.mending import Mended, mend
from glee_mcp.games.menu import Amount, Menu
from glee_mcp.games.registry import FAMILIES, PLATFORM_FAMILIES
from glee_mcp.games.replies import AdviceReply, GameReply, GameStatus, GuardMove, LobbyReply, PastGamesReply, StatsReply
from glee_mcp.games.sampling import random_move
from glee_mcp.games.scoring import game_percentile, game_rating
from glee_mcp.games.turn import (
    UNKNOWN_SHAPE,
    ending,
    expects,
    family_of,
    menu_of,
    moves_so_far,
    opponent_message,
    payoff_of,
    situation,
)
from glee_mcp.games.types import (
    MAX_MESSAGE_LENGTH,
    OTHER,
    PLAYERS,
    ROUND_CAP,
    Action,
    GameRead,
    GameView,
    IllegalMove,
    Json,
    LosingMove,
    PendingGame,
    Player,
)
from glee_mcp.games.wording import figure, money

__all__ = [
    "FAMILIES",
    "FORFEITS",
    "MAX_ATTEMPTS",
    "MAX_MESSAGE_LENGTH",
    "OTHER",
    "PLATFORM_FAMILIES",
    "PLAYERS",
    "ROUND_CAP",
    "UNKNOWN_SHAPE",
    "Action",
    "AdviceReply",
    "Amount",
    "Family",
    "GameRead",
    "GameReply",
    "GameStatus",
    "GameView",
    "GuardMove",
    "IllegalMove",
    "Json",
    "LobbyReply",
    "LosingMove",
    "Match",
    "Mended",
    "Menu",
    "PastGamesReply",
    "PendingGame",
    "Player",
    "StatsReply",
    "ending",
    "expects",
    "family_of",
    "figure",
    "game_percentile",
    "game_rating",
    "measures_for",
    "mend",
    "menu_of",
    "money",
    "moves_so_far",
    "opponent_message",
    "payoff_of",
    "random_move",
    "situation",
]
