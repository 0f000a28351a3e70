"""Search the simple strategies for the player who rates highest against a policy, by the house's ranking."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

from glee_mcp.arena.house import FIELDS, game_rating
from glee_mcp.games import FAMILIES, OTHER, PLAYERS, Action, Json, Match, Player
from glee_mcp.games.negotiation.state import scale_of
from scripts.fit_advisor.simple_strategies import Response, SimpleStrategy, Situation, situation_of

SEARCH_SCALE = 10_000
"""The scale of the games that are searched on. The grid's other two are left to check the result."""
EXPLORING = 0.5
"""The part of a search's tries that are drawn afresh. The others change the best strategy so far."""

Seat = tuple[Json, Player]
"""A configuration, and where the responding player sits in it."""


class ResponseSearch:
    """Plays responses against `policy` in one family. The policy must give the same move for the same turn."""

    def __init__(self, family: str, policy: Callable[[Json], Action], scale: float = SEARCH_SCALE) -> None:
        self.family, self.policy = family, policy
        self.seats: dict[Situation, list[Seat]] = defaultdict(list)
        self.hopeless: list[Seat] = []
        """The seats in which no deal can pay both, so that every sound player gets 0."""
        for config in FAMILIES[family].grid():
            if (
                config["messages_allowed"]
                or scale_of(config.get("money_to_divide") or config["player_1_value"]) != scale
            ):
                continue
            for me in PLAYERS:
                if family == "negotiation" and config["player_1_value"] >= config["player_2_value"]:
                    self.hopeless.append((config, me))
                else:
                    self.seats[situation_of(Match.start(family, config, 0).view(me), me)].append((config, me))
        self._moves: dict[int, Action] = {}
        """The policy's moves, by a hash of the seat and the moves before. Most games begin alike."""

    def best(self, tries: int, rng: random.Random, known: Sequence[Response] = ()) -> Response:
        """The best of the `known` responses' strategies and of `tries` more, in each situation."""
        response = {}
        for situation, seats in self.seats.items():
            ratings = {each[situation]: self._rating(each[situation], seats) for each in known}
            for attempt in range(tries):
                fresh = attempt < EXPLORING * tries
                tried = SimpleStrategy.draw(rng) if fresh else max(ratings, key=ratings.__getitem__).mutated(rng)
                ratings[tried] = self._rating(tried, seats)
            response[situation] = max(ratings, key=ratings.__getitem__)
        return response

    def games(self, response: Response) -> list[tuple[Seat, float, float]]:
        """Every seat of the grid at this scale, with the ratings of the response and of the policy."""
        matches = [
            (seat, self._play(response[situation], seat)) for situation, seats in self.seats.items() for seat in seats
        ]
        payoffs = [(seat, match.payoff(seat[1]), match.payoff(OTHER[seat[1]])) for seat, match in matches]
        return [
            ((config, me), self._rated(config, me, ours), self._rated(config, OTHER[me], theirs))
            for (config, me), ours, theirs in [*payoffs, *((seat, 0.0, 0.0) for seat in self.hopeless)]
        ]

    def rating(self, response: Response) -> float:
        return fmean(rating for _, rating, _ in self.games(response))

    def _rating(self, strategy: SimpleStrategy, seats: Sequence[Seat]) -> float:
        return fmean(self._rated(config, me, self._play(strategy, (config, me)).payoff(me)) for config, me in seats)

    def _rated(self, config: Json, player: Player, payoff: float) -> float:
        return game_rating(FIELDS["house"].percentile(self.family, config, player, payoff))

    def _play(self, strategy: SimpleStrategy, seat: Seat) -> Match:
        config, me = seat
        match, past = Match.start(self.family, config, 0), hash((id(config), me))
        visible = list(match.view(me))  # a real view copies the history, which would take most of the time
        while not match.over:
            if match.on_turn == me:
                move = strategy.move({key: match.state[key] for key in visible}, me)
                past = hash((past, *move.values()))
            else:
                past = hash((past,))
                if past not in self._moves:
                    game = {"game_family": self.family, "your_player": OTHER[me], "game_state": match.view(OTHER[me])}
                    self._moves[past] = self.policy(game)
                move = self._moves[past]
            match.play(move)
        return match
