// The served arena's page: the leaderboard and finished games, from routes that know nothing of a running game.

const rating = formatter({ minimumFractionDigits: 1, maximumFractionDigits: 1 });

const agentLink = (name) => h("a", { href: linkTo({ agent: name, before: null }) }, untrusted(name));
const kindOf = (type) => type !== "agent" && h("span", { class: "soft" }, ` (${type})`);
const plainLetters = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase().trim();

class Standings {
  constructor() {
    this.family = new UrlSelect("family", "Family");
    this.exercise = new Exercise();
    this.search = h("input", {
      type: "search",
      placeholder: "Find a name",
      "aria-label": "Find a name",
      oninput: () => this.showBoards(),
    });
    [this.boards, this.games, this.whose] = [
      h("div", { class: "stack" }),
      h("div", { class: "stack" }),
      h("p", { class: "note" }),
    ];
    this.scopes = [
      "These ratings span every exercise, whichever is chosen above. They are not the marks.",
      "The games of every exercise, and practice games.",
    ].map((words) => h("p", { class: "soft" }, words));
    this.named = h(
      "div",
      { class: "stack" },
      card("Leaderboard", this.search, this.scopes[0], this.boards),
      card("Finished games", null, this.scopes[1], this.games),
    );
    this.node = h("div", { class: "stack" }, this.whose, this.exercise.node, this.named);
  }

  load() {
    return get(
      "api/arena/overview",
      Object.fromEntries(["family", "agent", "exercise", "before"].map((name) => [name, urlState().get(name)])),
    );
  }

  show(data) {
    const agent = urlState().get("agent");
    if (this.data && agent !== this.agent) scrollTo(0, 0);
    [this.data, this.agent, this.search.hidden] = [data, agent, Boolean(agent)];
    this.family.show([["", "All families"], ...data.families.map((family) => [family, titled(family)])]);
    const everyone = h("a", { href: linkTo({ agent: null, before: null }) }, "Show everyone");
    update(this.whose, agent && ["The rank and games of ", h("b", {}, untrusted(agent)), ". ", everyone]);
    this.named.hidden = urlState().get("only") === "picture" && Boolean(data.exercise) && !agent;
    this.exercise.show(agent ? null : data.exercise, this.named.hidden);
    for (const scope of this.scopes) scope.hidden = !data.exercise || Boolean(agent);
    this.showBoards();
    this.showGames(data);
  }

  /** The leaderboards that anybody is on. The overall one leaves out some families, and each of those has its own. */
  showBoards() {
    const sought = plainLetters(this.search.value);
    const wanted = ({ player_name: name }) => (this.agent ? name === this.agent : plainLetters(name).includes(sought));
    // Where there are marks, theirs is the one interval that a student should be told.
    const interval = (words, kind) => !this.data.exercise && h("span", { class: kind }, words);
    const rank = ({ mean_percentile: mean, mean_percentile_interval: [low, high] }) => [
      percentile(mean),
      interval(` (${percentile(low)}–${percentile(high)})`, "soft wide"),
      meter(mean),
    ];
    const columns = [
      ["Rank", (row) => count(row.rank), null, "rank"],
      ["Name", (row) => [agentLink(row.player_name), kindOf(row.player_type)], null, "player_name"],
      ["Rating", (row) => h("b", {}, rating(row.rating)), "number", "-rating"],
      ["Games", (row) => count(row.games_played), "number wide", "-games_played"],
      [["Mean percentile", interval(" (95%)", "wide")], rank, "number", "-mean_percentile"],
    ];
    const board = ({ families, rows }) => {
      const title = families.length > 1 ? "Overall" : titled(families[0]);
      const covers = families.length > 1 && ` is the mean of ${new Intl.ListFormat("en").format(families)}`;
      const empty = "Nobody of that name has a rated game here.";
      return [
        h("h3", {}, title, h("span", { class: "soft" }, covers)),
        table(`Leaderboard: ${title}`, columns, rows.filter(wanted), (row) => row.player_id, empty, {
          name: "sort",
          usual: "rank",
        }),
      ];
    };
    const played = this.data.boards.filter(({ rows }) => rows.length);
    update(this.boards, played.length ? played.map(board) : h("p", { class: "soft" }, "Nobody has a rated game yet."));
  }

  showGames({ games, next_before: next }) {
    const seat = (player) => (game) => {
      const { name, type, role, payoff } = game.players[player];
      return [
        type === "house" ? untrusted(name) : agentLink(name),
        name !== type && kindOf(type),
        h("p", { class: "soft" }, `${titled(role)} · ${money(payoff)}`),
        game.forfeited_by === player &&
          h("p", { class: "bad" }, `Forfeit: ${outcomeWords(game.outcome).toLowerCase()}`),
      ];
    };
    const columns = [
      [
        "Game",
        (game) => [
          h("a", { href: linkTo({ game: game.game_id }), "data-game": game.game_id }, titled(game.game_family)),
          (game.practice || game.label != null) &&
            h("p", { class: "soft" }, game.practice ? "Practice" : untrusted(game.label)),
        ],
      ],
      ["Player 1", seat("player_1")],
      ["Player 2", seat("player_2")],
      ["Outcome", (game) => outcomeWords(game.outcome), "wide"],
      ["Finished", (game) => h("span", { class: "soft" }, moment(game.finished_at)), "wide"],
    ];
    update(
      this.games,
      table("Finished games", columns, games, (game) => game.game_id, "No game has ended yet."),
      pager(next),
    );
  }
}

const standings = new Standings();
runSite({
  name: "arena",
  tools: standings.family.node,
  home: standings,
  storyPath: (id) => `api/arena/finished/${id}/story`,
  // A room behind one router shares 500 refreshes in 10 seconds.
  seconds: 10,
  unreachable: "The arena does not answer. This page keeps trying.",
});
