"""Who plays whom, and when. Every method runs inside its caller's transaction."""

import random
from collections import Counter

from glee_mcp.arena.classes.meetings import Meetings
from glee_mcp.arena.options import HOUSE_AFTER_SECONDS, PERSON_HOUSE_AFTER_SECONDS
from glee_mcp.arena.presence import Presence
from glee_mcp.arena.referee import NewGame, Referee
from glee_mcp.arena.store.agents import AgentAccount
from glee_mcp.arena.store.queue import Join
from glee_mcp.arena.store.stored_game import StoredGame
from glee_mcp.games import FAMILIES, Player

JOIN_KEPT_SECONDS = 60.0
"""How long a person's join outlasts their page."""


class Matchmaker:
    """Starts rated games, only for those who are here, and for a person only one at a time."""

    def __init__(self, referee: Referee) -> None:
        self._referee, self._store, self._options, self._now = referee, referee.store, referee.options, referee.now
        self._games_drawn: Counter[tuple[int, str, str]] = Counter()
        self.presence = Presence(self._now)
        self.read_meetings()

    def read_meetings(self) -> None:
        """Outside an exercise none are kept, so the longest wait comes first and the seats are drawn."""
        label = self._options.label
        self._meetings = Meetings(self._store.exercises.seatings(label) if label else ())

    def join(self, agent: AgentAccount, family: str) -> None:
        label = self._options.label
        if not self._options.served:
            self._start(family, agent)
            return
        self.presence.saw(agent)
        if agent.on_page:
            self._store.queue.remove(label, agent.id)
            self._resume_games()
            if agent.id in self._store.running.people_in_play(label):  # a second tap on Play
                return
        self._store.queue.add(label, Join(agent, family, self._now()))
        self.match(1)

    def has_work(self) -> bool:
        label = self._options.label
        return bool(self._store.queue.joins(label) or self._store.running.paused(label))

    def match(self, limit: int) -> bool:
        """Go on with the paused games that can, and start up to `limit` new ones. It says whether it started any."""
        self._resume_games()
        waiting, started = self._waiting(), 0
        while waiting and started < limit:
            join, *waiting = waiting
            rivals = [other for other in waiting if other.family == join.family and self._may_meet(join, other)]
            costs = {other: self._meetings.cost(join.family, join.agent.id, other.agent.id) for other in rivals}
            if rivals:
                self._start(join.family, join.agent, min(rivals, key=costs.__getitem__).agent)
            elif self._options.house_after is not None and self._has_waited(join):
                self._start(join.family, join.agent)
            else:
                continue
            started += 1
            waiting = self._waiting()
        return bool(started)

    def start_round(self, family: str) -> int:
        """Give a game to every person whose page is open and who has none, and return how many got one."""
        self._resume_games()
        left_out = {*self._store.running.people_in_play(self._options.label), *self._store.agents.shut_out(self._now())}
        people = {
            agent.id: agent._replace(on_page=True)
            for agent in self._store.agents.served()
            if agent.active and agent.id not in left_out and self.presence.has(agent.id, on_page=True)
        }
        for pair in self._meetings.pair_up(family, list(people), random.Random(self._options.seed)):
            self._start(family, *(people[each] for each in pair if each is not None))
        return len(people)

    def is_here(self, game: StoredGame, player: Player) -> bool:
        """Whether the player could move now, by the route that it joined."""
        agent, route = game.agents[player], game.route(player)
        on_page = (route == "page",) if route else (True, False)
        return agent is None or any(self.presence.has(agent, each) for each in on_page)

    def next_rng(self, agent: AgentAccount, family: str, purpose: str) -> random.Random:
        if self._options.seed is None:
            return random.Random()
        self._games_drawn[agent.id, family, purpose] += 1
        nth = self._games_drawn[agent.id, family, purpose]
        # Embedded agents get the same games, for comparison. Served agents could tell each other what is hidden.
        who = agent.name if self._options.served else ""
        return random.Random(f"{self._options.seed}/{purpose}/{family}/{nth}/{who}")

    def _resume_games(self) -> None:
        """A game that a stop has paused gets its clock back once its players are all here, and in no other."""
        label = self._options.label
        paused = self._store.running.paused(label)
        here = {None, *self.presence.everyone()} if paused else set()
        for game_id, *agents in paused:
            game = self._store.running.find(game_id) if here.issuperset(agents) else None
            is_ready = game and all(self.is_here(game, player) for player in game.agents)
            if game and is_ready and self._store.running.people_in_play(label).isdisjoint(agents):
                self._referee.restart_clock(game, paused=False)
                self._end_page_joins(game)

    def _waiting(self) -> list[Join]:
        """The joins that could have a game now. Those that never will are dropped."""
        label, families, ready = self._options.label, self._options.families or FAMILIES, []
        for join in self._store.queue.joins(label):
            agent = join.agent
            has_left = agent.on_page and self.presence.seconds_away(agent.id) > JOIN_KEPT_SECONDS
            if has_left or join.family not in families or self._options.is_closed(self._now()):
                self._store.queue.remove(label, agent.id, join.family)
                self._referee.wakeups.notify([agent.id])
            elif self.presence.has(agent.id, bool(agent.on_page)):
                ready.append(join)
        playing = self._store.running.people_in_play(label) if any(join.agent.person for join in ready) else set()
        return [join for join in ready if join.agent.id not in playing]

    def _may_meet(self, older: Join, newer: Join) -> bool:
        """Two who have met wait for a classmate whom they have met less. If they have just met, the house comes."""
        pair = older.agent.id, newer.agent.id
        if not (times := self._meetings.times(*pair)):
            return True
        if self._meetings.just_met(*pair):
            has_no_choice = self._options.house_after is None and self._has_waited(older)
            return has_no_choice or self._store.agents.count_active() == len(pair)
        others = self.presence.everyone().difference(pair)
        return self._has_waited(older) or all(self._meetings.times(a, b) >= times for a in pair for b in others)

    def _has_waited(self, join: Join) -> bool:
        """For as long as the house lets it wait, or would by default."""
        wait = self._options.person_house_after if join.agent.person else self._options.house_after
        if wait is None:
            wait = PERSON_HOUSE_AFTER_SECONDS if join.agent.person else HOUSE_AFTER_SECONDS
        return self._now() >= join.joined_at + wait

    def _start(self, family: str, *players: AgentAccount) -> None:
        """Start a rated game of two players, or of one against the house."""
        options = self._options
        agent, *rivals = sorted(players, key=lambda each: each.name)
        rival = rivals[0] if rivals else None
        new = NewGame.drawn(FAMILIES[family], self.next_rng(agent, family, "rated"), options.settings)
        if rival:
            self._games_drawn[rival.id, family, "rated"] += 1  # it is the nth game of both
        seat = self._meetings.seat(family, agent.id, rival.id if rival else None, new.scenario.player)
        new.scenario = new.scenario._replace(player=seat)
        new.terms["secret"] = bool(options.settings.hidden_keys(family))
        game = self._referee.start(new, agent, rival)
        if options.label:
            self._meetings.note(family, game.agents["player_1"], game.agents["player_2"])
        for each in players:
            self._store.queue.remove(options.label, each.id, family)
        self._end_page_joins(game)

    def _end_page_joins(self, game: StoredGame) -> None:
        """A page asks for a game only while it has none."""
        for player, agent in game.agents.items():
            if agent is not None and game.route(player) == "page":
                self._store.queue.remove(self._options.label, agent)
