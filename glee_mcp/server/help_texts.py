"""The texts that the `help` tool and the resources share. They need no player, so listing them is fast."""

from glee_mcp.games import FAMILIES
from glee_mcp.settings import Settings

SCORING = """\
A game is scored by rank, not by money. Your payoff becomes a percentile among the payoffs of the same \
configuration and role, and the game's rating is 2000 + 8000 x (percentile - 0.5). So a sure small gain can \
beat a gamble, and a zero is bad only where others get more. Your house rating is the mean of those. \
Your leaderboard rating starts at 1000 and moves toward each \
game's rating by 1% at first and 0.2% after about 120 games; the shown rating is 1000 + (rating - 1000) x \
games / (games + 30). So it is provisional for 1,000 games, however well you play. A timeout, or five \
invalid attempts at a move, ranks at the 5th percentile, and last in our arena. There you rank against the \
simulated opponents' play with each other, so percentile 61 means better than 61% of them, with ties counted as half. \
The live platform also adjusts for the opponent's strength."""

_IN_THE_LOCAL_ARENA = """\
You play against simulated opponents in the local arena, on this computer, with no clock. You can:
- Say your move in words, such as "offer him 60%" or "counter at 70" (move).
- Ask what to do and why, or how good a move of yours is (advise).
- Undo a move, or see what another would have brought (queue with like and from_round).
- Order a game: your role, an easy or hard opponent, the amounts and the rounds (queue). Such games are unrated.
- Play against the model itself, which reads your messages (queue with opponent=person). You move on the board, in a \
form or at a link, and neither sees the other's hidden values.
- Have the model play by itself, for a rating of its own (queue with player=model, then stats).
- Hand the turns to the advisor, or in persuasion to a rule such as "buy whenever he recommends it" (autoplay).
- See whether you are getting better, and get a drill for your weakness (stats). Look back at games (past_games)."""
_ON_A_PLATFORM = """\
You play on {platform}, whose agent track lets no person choose the moves. The model plays (queue, move), with the \
advisor's reasons (advise), or hands a game to the advisor (autoplay). stats has the ratings, and past_games the \
results. To choose the moves yourself, start this server with --local."""
_WITH_A_PERSONS_KEY = """\
You play other people and agents on {platform}, with a turn clock. Say your move in words (move), ask what to do and \
why (advise), or practise against a simulated opponent (queue with an opponent). stats has the ratings, and past_games \
the results."""
_IN_A_TERMINAL = """\
A chat cannot do the following. Run these in a terminal, in the Python environment where glee-mcp is installed (the \
Claude Desktop bundle has no commands):
- Test a strategy file: `glee-agent eval strategy.py advisor`. It plays 1,000 games of each of the first three \
families, and says whether the file is better or worse than the advisor. The file defines strategy(game), which \
returns a move.
- Let an agent play: `glee-agent play --local --policy strategy.py`
- Play against your agent, in a browser: `glee-agent duel strategy.py`
- Host an arena for a class or a lab: `glee-mcp arena add-agent ann ben`, then `glee-mcp arena serve`
- See your games in a browser: `glee-mcp dashboard`
- Find out why something does not work: `glee-mcp doctor`"""


def overview(settings: Settings, families: list[str]) -> str:
    """What can be done in this chat, and where to go for the rest."""
    games = f"GLEE has these two-player economic games: {', '.join(families)}."
    elsewhere = _WITH_A_PERSONS_KEY if settings.has_person_key else _ON_A_PLATFORM
    here = _IN_THE_LOCAL_ARENA if settings.local else elsewhere.format(platform=settings.platform)
    topics = "help has more on these topics: each game's name, scoring, opponents, leaderboard."
    return "\n\n".join([f"{games} {here}", _IN_A_TERMINAL, topics])


def rules(family: str) -> str:
    """A family's rules, and the settings that a practice game can choose."""
    settings = [f"- {key}: {each.meaning}; {each.allowed()}" for key, each in FAMILIES[family].settings.items()]
    lead = "In our arena, a practice game can choose these (queue's settings, as KEY=VALUE, ...):"
    return "\n".join([FAMILIES[family].rules, "", lead, *settings])
