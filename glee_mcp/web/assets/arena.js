// The served arena's page: the leaderboard and finished games, from routes that know nothing of a running game.

const rating = formatter({ minimumFractionDigits: 1, maximumFractionDigits: 1 });

class Standings {
  constructor() {
    this.family = new UrlSelect("family", "Family");
    [this.board, this.games] = [h("div"), h("div", { class: "stack" })];
    this.node = h(
      "div",
      { class: "stack" },
      card("Leaderboard", null, this.board),
      card("Finished games", null, this.games),
    );
  }

  async load() {
    const [family, before] = ["family", "before"].map((name) => urlState().get(name));
    this.info ??= await get("api/arena/info");
    const [board, finished] = await Promise.all([
      family ? get("api/leaderboard", { family }) : get("api/leaderboard/overall"),
      get("api/arena/finished", { family, before, limit: 20 }),
    ]);
    return { board, ...finished };
  }

  show({ board, games, next_before: next }) {
    this.family.show([["", "Overall"], ...this.info.families.map((family) => [family, titled(family)])]);
    const rank = ({ mean_percentile: mean, mean_percentile_interval: [low, high] }) => [
      percentile(mean),
      h("span", { class: "soft" }, ` (${percentile(low)}–${percentile(high)})`),
      meter(mean),
    ];
    const standings = [
      ["Rank", (row) => count(row.rank)],
      ["Agent", (row) => untrusted(row.player_name)],
      ["Rating", (row) => h("b", {}, rating(row.rating)), "number"],
      ["Games", (row) => count(row.games_played), "number"],
      ["Mean percentile (95%)", rank, "number"],
    ];
    update(
      this.board,
      table("Leaderboard", standings, board, (row) => row.player_id, "No agent has a rated game yet."),
    );
    const seat =
      (player) =>
      ({
        players: {
          [player]: { name, type, role, payoff },
        },
      }) => [
        untrusted(name),
        type === "house" && h("span", { class: "soft" }, " (house)"),
        h("p", { class: "soft" }, `${titled(role)} · ${money(payoff)}`),
      ];
    const columns = [
      [
        "Game",
        (game) => h("a", { href: linkTo({ game: game.game_id }), "data-game": game.game_id }, titled(game.game_family)),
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
  // A room behind one router shares 100 keyless requests in 10 seconds, and a refresh takes two.
  seconds: 10,
  unreachable: "The arena does not answer. This page keeps trying.",
});
