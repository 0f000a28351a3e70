// The dashboard's first view: one agent's games in flight, ratings, results and finished games.

function age(seconds) {
  const [size, unit] = [
    [86400, "d"],
    [3600, "h"],
    [60, "min"],
  ].find(([size]) => seconds >= size) ?? [1, "s"];
  return `${Math.max(Math.floor(seconds / size), 0)} ${unit}`;
}

const opponentOf = ({ opponent }) => (opponent == null ? h("span", { class: "soft" }, "hidden") : untrusted(opponent));
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);
const isForfeit = (outcome) => ["timeout", "invalid_moves_exceeded"].includes(outcome);
const outcomeCell = (outcome, words = outcomeWords(outcome)) =>
  h("span", { class: isForfeit(outcome) && "bad" }, words);

class Overview {
  constructor() {
    this.seat = new UrlSelect("seat", "Agent", ["before", "game", "family", "player", "outcome"]);
    this.axis = new UrlSelect("axis", "Horizontal axis", []);
    this.filters = { family: new UrlSelect("family", "Family"), player: new UrlSelect("player", "Role") };
    this.filters.outcome = new UrlSelect("outcome", "Outcome");
    [this.rating, this.form] = [new Chart(190), new Chart(190)];
    this.tiles = h("div", { class: "tiles" });
    this.flights = h("ul", { class: "flights" });
    [this.results, this.games] = [h("div"), h("div", { class: "stack" })];
    this.welcome = card(
      "No games yet",
      null,
      h("p", {}, "Run ", h("code", {}, "glee-agent play"), " or start a game in your chat, and it appears here."),
    );
    this.record = h(
      "div",
      { class: "stack" },
      this.tiles,
      card("Games in flight", null, this.flights),
      card("Over time", this.axis.node, h("div", { class: "pair" }, this.rating.node, this.form.node)),
      card("Results by family and role", null, this.results),
      card(
        "Finished games",
        Object.values(this.filters).map((choice) => choice.node),
        this.games,
      ),
    );
    this.node = h("div", {}, this.welcome, this.record);
    this.seat.node.hidden = true;
  }

  load() {
    const names = ["seat", "before", ...Object.keys(this.filters)];
    // Left to itself the server answers with whoever began a game last, and two agents at play would alternate.
    const query = Object.fromEntries(names.map((name) => [name, urlState().get(name)]));
    return get("api/overview", { ...query, seat: query.seat ?? this.busySeat });
  }

  show(data) {
    const any = data.seats.length > 0;
    const busy = [...data.open.map((game) => game.since), ...data.games.map((game) => game.finished_at)];
    const browsing = ["before", ...Object.keys(this.filters)].some((name) => urlState().has(name));
    this.busySeat = any && (browsing || busy.some((time) => data.now - time < 10)) ? data.seat : null;
    [this.welcome.hidden, this.record.hidden, this.seat.node.hidden] = [any, !any, !any];
    const where = (platform) => (platform === "local" ? "local arena" : platform.replace(/^https?:\/\//, ""));
    const seats = data.seats.map(({ id, agent, platform }) => [
      `${id}`,
      `${agent ?? `Agent ${id}`} · ${where(platform)}`,
    ]);
    this.seat.show(seats, `${data.seat}`);
    this.showTiles(data);
    this.showFlights(data);
    this.showCurves(data.families);
    this.showResults(data.results);
    this.showGames(data);
  }

  showTiles({ families, open_count: open }) {
    const tile = (label, figure, note) =>
      h(
        "div",
        { class: "card" },
        h("p", { class: "soft" }, label),
        h("strong", {}, figure),
        h("p", { class: "soft" }, note),
      );
    update(
      this.tiles,
      tile("Games finished", count(sum(families.map((each) => each.games))), `${count(open)} in flight`),
      families.map(({ family, games, ratings, form }) =>
        tile(
          familyName(family),
          [count(ratings.at(-1)?.[2]), h("span", { class: "soft" }, " rating")],
          [plural(games, "game"), form.length > 0 && ` · recent percentile ${percentile(form.at(-1)[2])}`],
        ),
      ),
    );
  }

  showFlights({ open, open_count: all, now }) {
    const flight = (game) =>
      h(
        "li",
        { "data-key": game.number },
        h(
          "a",
          { href: linkTo({ game: game.number }), "data-game": game.number },
          h("p", {}, h("b", {}, familyName(game.family)), ` as ${game.role}`),
          h(
            "p",
            { class: "soft" },
            `Round ${game.round} · ${game.our_turn ? "our" : "their"} turn for ${age(now - game.since)}`,
            game.opponent != null && [" · ", untrusted(game.opponent)],
          ),
        ),
      );
    const rest = open.length ? all > open.length && `And ${count(all - open.length)} older ones.` : "None right now.";
    update(this.flights, open.map(flight), rest && h("li", { class: "soft" }, rest));
  }

  showCurves(families) {
    this.axis.show([
      ["", "By games played"],
      ["time", "By date"],
    ]);
    const dates = urlState().get("axis") === "time";
    const lines = (part, scale) =>
      families.map((each) => ({
        name: titled(each.family),
        hue: familyHue(each.family),
        points: each[part].map(([games, time, value]) => [dates ? time : games, value * scale]),
      }));
    const shared = { dates, xName: "game", plain: true };
    this.rating.show({
      ...shared,
      title: "Rating",
      series: lines("ratings", 1),
      empty: "No rated game yet.",
      format: formatter({ maximumFractionDigits: 2 }),
    });
    this.form.show({
      ...shared,
      title: "Percentile, moving mean",
      series: lines("form", 100),
      ySpan: [0, 100],
      guides: [["", 50]],
      format: count,
      empty: "No game is ranked. Only a glee-mcp arena tells percentiles.",
    });
  }

  showResults(results) {
    const share = (number, games) => (number / games < 0.005 ? "<1%" : `${percentile(number / games)}%`);
    const outcomes = ({ outcomes, games }) =>
      outcomes.map(([outcome, number], at) =>
        h(
          "span",
          { class: at > 0 && !isForfeit(outcome) && "wide" },
          at > 0 && ", ",
          outcomeCell(outcome, `${outcomeWords(outcome)} ${share(number, games)}`),
        ),
      );
    const rank = (row) => [
      percentile(row.mean_percentile),
      row.margin != null && h("span", { class: "soft" }, ` ±${(row.margin * 100).toFixed(row.margin < 0.01 ? 1 : 0)}`),
      meter(row.mean_percentile, familyHue(row.family)),
    ];
    const columns = [
      ["Seat", (row) => [familyName(row.family), ` as ${row.role}`]],
      ["Games", (row) => count(row.games), "number"],
      ["Percentile", rank, "number"],
      ["Mean payoff", (row) => money(row.mean_payoff && +row.mean_payoff.toPrecision(4)), "number wide"],
      ["Outcomes", outcomes],
    ];
    update(
      this.results,
      table("Results", columns, results, (row) => row.family + row.player, "No finished game yet."),
    );
  }

  showGames({ games, results, next_before: next }) {
    const family = urlState().get("family");
    const among = results.filter((row) => !family || row.family === family);
    const distinct = (values) => [...new Set(values)].sort();
    const roles = (player) => distinct(among.filter((row) => row.player === player).map((row) => row.role)).join(", ");
    const options = (all, values, words) => [["", all], ...distinct(values).map((value) => [value, words(value)])];
    this.filters.family.show(
      options(
        "All families",
        results.map((row) => row.family),
        titled,
      ),
    );
    this.filters.player.show(
      options(
        "Both roles",
        among.map((row) => row.player),
        roles,
      ),
    );
    this.filters.outcome.show(
      options(
        "All outcomes",
        among.flatMap((row) => row.outcomes.map(([o]) => o)),
        outcomeWords,
      ),
    );
    const columns = [
      [
        "Game",
        (game) =>
          h(
            "a",
            { href: linkTo({ game: game.number }), "data-game": game.number },
            `${titled(game.family)} as ${game.role}`,
          ),
      ],
      ["Opponent", opponentOf, "wide"],
      ["Outcome", (game) => outcomeCell(game.outcome)],
      ["Payoff", (game) => h("span", { class: game.payoff < 0 && "bad" }, money(game.payoff)), "number"],
      [
        "Percentile",
        (game) => [percentile(game.percentile), meter(game.percentile, familyHue(game.family))],
        "number wide",
      ],
      ["Moves by", (game) => game.chosen_by.map(([by, moves]) => [chosenByTag(by, ` ${moves}`), " "]), "wide"],
      ["Finished", (game) => h("span", { class: "soft" }, moment(game.finished_at * 1000)), "wide"],
    ];
    update(
      this.games,
      table("Finished games", columns, games, (game) => game.number, "No such game."),
      pager(next),
    );
  }
}

const overview = new Overview();
runSite({
  name: "dashboard",
  tools: overview.seat.node,
  home: overview,
  storyPath: (number) => `api/games/${number}`,
  seconds: 1,
  unreachable: "The dashboard does not answer. Start it again with glee-mcp dashboard.",
});
