"""The auction in words: its rules, a turn for a newcomer, and a game looking back."""

from collections.abc import Sequence

from glee_mcp.games.auction.state import AuctionState, has_bid
from glee_mcp.games.briefing import WORDS_BIND_NOBODY, Briefing, TurnWords
from glee_mcp.games.own_values import TOP, ValuesStory, value, value_facts
from glee_mcp.games.state import is_final_round
from glee_mcp.games.story import Outcome, amounts_of
from glee_mcp.games.types import ROUND_CAP, Json, Move
from glee_mcp.games.wording import money

RULES = """\
First-price auction. Two bidders want one item. Each has a private value for it, drawn evenly from 0 to 100. In \
each round the first bidder (player_1) moves and then the second (player_2). A move is a message, a bid from 0 \
to 100, or both. You bid once, and have no more turns after that. The opponent learns that you have bid, but not \
how much. Whoever has not bid by the last round must bid then. When both have bid, the higher bid wins, and a tie is a \
coin flip. The winner pays its own bid and gets its value minus that bid, so a bid above your value risks a loss. \
The loser gets nothing and pays nothing. Messages bind nobody."""
PLAIN_RULES = """\
Two bidders want one item, which is worth a secret amount from $0 to $100 to each. You may talk first, and then each \
makes one secret bid, by the last round. The higher bid wins, and a tie is a coin flip. The winner pays their own \
bid, and gains what the item is worth to them less that bid. The loser pays nothing and gets $0. A message binds \
nobody."""
NEUTRAL_RULES = """\
First-price auction. Two bidders each have a private value for one item, drawn evenly from 0 to 100. In each round \
bidder_1 (player_1) moves and then bidder_2 (player_2). A move is a message, a bid from 0 to 100, or both. A player \
bids once, and has no more turns after that. The opponent learns that it has bid, but not how much. Whoever has not \
bid by the last round must bid then. When both have bid, the higher bid wins, and a tie is a coin flip. The winner \
gets its value minus its own bid, and the loser gets nothing."""


class AuctionBriefing(Briefing[AuctionState]):
    if_closed = "If your bid wins, you {gain}."
    send = "Bid {amount}"
    amount_label = "Your bid"

    def goal(self) -> str:
        return f"You are Bidder {self.me[-1]}. Outbid one rival for an item, and pay less than it is worth to you."

    def rules(self) -> list[str]:
        return [
            f"Each of you makes one secret bid, from $0 to {money(TOP)}. The higher bid wins; a tie is a coin flip.",
            f"The winner pays its own bid, so winning pays you {self._value()} minus your bid. The loser gets $0.",
            f"What the item is worth to your rival is hidden: anything from $0 to {money(TOP)}.",
            f"You may talk first, and must bid by round {self.view.get('max_rounds', ROUND_CAP)}. {WORDS_BIND_NOBODY}",
        ]

    def turn(self) -> TurnWords:
        when = "You can send a message first, and bid later."
        if has_bid(self.view, self.them):
            when = "Your rival has bid already."
        elif is_final_round(self.view):
            when = "This is the last round, so you must bid now."
        lead = f"The item is worth {self._value()} to you. Make your one secret bid."
        return TurnWords(lead, f"The higher bid wins, and the winner pays it. {when}")

    def facts(self) -> list[str]:
        bid = f"The opponent has {'' if has_bid(self.view, self.them) else 'not '}made its bid"
        return [*value_facts(self.view, self.me), bid]

    def _value(self) -> str:
        return money(value(self.view, self.me))


class AuctionStory(ValuesStory[AuctionState]):
    title = "Bids"
    fixed_span = (0, TOP)
    over_the_game = ""

    def words(self, move: Move) -> str:
        if "bid" in amounts_of(move):
            return f"bids {money(move.action['bid'])}"
        sealed = any(row["sealed_bid"] for row in self.view["history"] if (row["round"], row["player"]) == move[:2])
        return "makes a sealed bid" if sealed else super().words(move)

    def outcome(self, result: Json, payoff: float, turns: Sequence[AuctionState]) -> Outcome:
        worth, ours, theirs = value(self.view, self.me), result[f"{self.me}_bid"], result[f"{self.them}_bid"]
        if payoff < 0:
            return Outcome(f"You paid more than the {money(worth)} that the item was worth to you.")
        if theirs >= worth:
            return Outcome(f"No winning bid was below your value of {money(worth)}, so $0 was the most possible.", True)
        if result["winner"] != self.me:
            return Outcome(f"A bid just above the opponent's would have paid you nearly {money(worth - theirs)}.")
        return Outcome(
            f"You paid {money(ours - theirs)} more than it took to win, which no bidder can know beforehand."
        )
