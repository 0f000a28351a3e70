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
    this.seat = new UrlSelect("seat", "Agent", ["before", "game", "family", "player", "outcome", "compare"]);
    this.compare = new UrlSelect("compare", "Compare with", []);
    this.menus = h("div", { class: "row menus", hidden: true }, this.seat.node, this.compare.node);
    this.newcomer = h("p", { class: "note", role: "status" });
    this.compared = h("div", { class: "stack compared" });
    this.sideBySide = card("Side by side", null, this.compared);
    this.axis = new UrlSelect("axis", "Horizontal axis", []);
    this.filters = { family: new UrlSelect("family", "Family"), player: new UrlSelect("player", "Role") };
    this.filters.outcome = new UrlSelect("outcome", "Outcome");
    this.curves = h("div", { class: "pair" });
    this.tiles = h("div", { class: "tiles" });
    this.flights = h("ul", { class: "flights" });
    [this.results, this.games] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
    this.welcome = card(
      "No games yet",
      null,
      h("p", {}, "Run ", h("code", {}, "glee-agent play"), " or start a game in your chat, and it appears here."),
    );
    this.record = h(
      "div",
      { class: "stack" },
      this.newcomer,
      this.sideBySide,
      this.tiles,
      card("Games in flight", null, this.flights),
      card("Over time", this.axis.node, this.curves),
      card("Results by family and role", null, this.results),
      card(
        "Finished games",
        Object.values(this.filters).map((choice) => choice.node),
        this.games,
      ),
    );
    this.node = h("div", {}, this.welcome, this.record);
  }

  async load() {
    const names = ["seat", "compare", "before", "sort", "axis", ...Object.keys(this.filters)];
    const query = Object.fromEntries(names.map((name) => [name, urlState().get(name)]));
    const data = await get("api/overview", query);
    for (const [asked, found] of [
      [query.seat, data],
      [query.compare, data.compared],
    ])
      if (asked && asked !== `${found.seat}`) throw new BadAddress("The journal has no such agent.");
    return data;
  }

  show(data) {
    const any = data.seats.length > 0;
    // The address keeps the agent that was shown first. Otherwise a reload would show whoever began a game last.
    if (any && !urlState().get("seat")) history.replaceState(null, "", linkTo({ seat: data.seat }));
    [this.welcome.hidden, this.record.hidden, this.menus.hidden] = [any, !any, !any];
    if (!any) return;
    this.showAgents(data);
    this.showTiles(data);
    this.showFlights(data);
    const { why_unranked: why } = data.seats.find(({ id }) => id === data.seat);
    this.showCurves(data, why);
    this.showResults(data.results, why);
    this.showGames(data);
  }

  showAgents(data) {
    const { seat, latest_seat: latest, compared } = data;
    const where = (platform) => (platform === "local" ? "local arena" : platform.replace(/^https?:\/\//, ""));
    const places = new Set(data.seats.map((each) => each.platform));
    const names = new Map(data.seats.map(({ id, agent, platform }) => [id, [agent ?? `Agent ${id}`, where(platform)]]));
    const short = (id) => names.get(id).slice(0, places.size).join(" · ");
    this.seat.show([...names].map(([id, name]) => [`${id}`, name.join(" · ")]));
    const others = [...names.keys()].filter((id) => id !== seat);
    this.compare.show([["", "Compare with…"], ...others.map((id) => [`${id}`, `Beside ${short(id)}`])]);
    this.compare.node.hidden = !others.length;
    this.sideBySide.hidden = !compared;
    if (compared) update(this.compared, comparison([data, compared], [seat, compared.seat].map(short)));
    // Once told, the other agent stays named: two agents at play would make the note come and go.
    if (this.noted?.seat !== seat) this.noted = { seat, first: latest };
    if (latest !== seat && latest !== this.noted.first) this.noted.other = latest;
    const { other } = this.noted;
    update(
      this.newcomer,
      other &&
        other !== compared?.seat && [
          untrusted(short(other)),
          " is playing too. ",
          h("a", { href: linkAfresh({ seat: other }) }, "Show that agent"),
        ],
    );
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
      families.map(({ family, games, house, ratings, provisional }) => {
        const soft = (words) => h("span", { class: "soft" }, words);
        const listed = count(ratings.at(-1)?.[2]);
        const name = `${provisional ? "provisional " : ""}leaderboard rating`;
        if (!house) return tile(familyName(family), [listed, soft(` ${name}`)], plural(games, "game"));
        const margin = house.margin == null ? "" : ` ±${count(house.margin)}`;
        const counted = house.games < games ? `${count(house.games)} of ` : "";
        const note = [counted + plural(games, "game"), ratings.length > 0 && ` · ${name} ${listed}`];
        return tile(familyName(family), [count(house.rating), soft(`${margin} house rating`)], note);
      }),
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

  showCurves({ families, curves }, whyUnranked) {
    this.axis.show([
      ["", "By games played"],
      ["time", "By date"],
    ]);
    const unranked = families.length ? `No percentile to show. ${whyUnranked}` : "No finished game yet.";
    const shown = (figure, instead) => (figure ? savable(figure) : h("p", { class: "soft" }, instead));
    update(this.curves, shown(curves.rating, "No rated game yet."), shown(curves.form, unranked));
  }

  showResults(results, whyUnranked) {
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
      withMargin(row.mean_percentile, row.margin),
      meter(row.mean_percentile, familyHue(row.family)),
    ];
    const columns = [
      ["Seat", (row) => [familyName(row.family), ` as ${row.role}`], null, "family"],
      ["Games", (row) => count(row.games), "number", "-games"],
      ["Percentile", rank, "number", "-mean_percentile"],
      ["Mean payoff", (row) => roundedMoney(row.mean_payoff), "number wide", "-mean_payoff"],
      ["Outcomes", outcomes],
    ];
    const [games, ranked] = ["games", "ranked"].map((key) => sum(results.map((row) => row[key])));
    update(
      this.results,
      table("Results", columns, results, (row) => row.family + row.player, "No finished game yet.", {
        name: "results",
        usual: "family",
      }),
      ranked < games &&
        h("p", { class: "soft" }, `The percentiles cover ${count(ranked)} of ${plural(games, "game")}. ${whyUnranked}`),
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
    const outcome = (game) => [
      outcomeCell(game.outcome),
      game.rewound && [" ", h("span", { class: "tag" }, "rewound")],
    ];
    const title = (game) => [
      h(
        "a",
        { href: linkTo({ game: game.number }), "data-game": game.number },
        `${titled(game.family)} as ${game.role}`,
      ),
      h("p", { class: "narrow soft" }, outcome(game)),
    ];
    const columns = [
      ["Game", title],
      ["Opponent", opponentOf, "wide"],
      ["Outcome", outcome, "wide"],
      ["Payoff", (game) => h("span", { class: game.payoff < 0 && "bad" }, money(game.payoff)), "number", "-payoff"],
      [
        "Percentile",
        (game) => [percentile(game.percentile), meter(game.percentile, familyHue(game.family))],
        "number",
        "-percentile",
      ],
      ["Moves by", (game) => game.chosen_by.map(([by, moves]) => [chosenByTag(by, ` ${moves}`), " "]), "wide"],
      ["Finished", (game) => h("span", { class: "soft" }, moment(game.finished_at * 1000)), "wide", "-finished_at"],
    ];
    const sort = { name: "sort", usual: "-finished_at", resets: { before: null } };
    update(
      this.games,
      table("Finished games", columns, games, (game) => game.number, "No such game.", sort),
      urlState().has("sort") ? pager(next, ["First page", "Next page"]) : pager(next),
      urlState().has("sort") && h("a", { href: linkTo({ sort: null, before: null }) }, "Newest first"),
    );
  }
}

const overview = new Overview();
runSite({
  name: "dashboard",
  tools: overview.menus,
  home: overview,
  storyPath: (number) => `api/games/${number}`,
  seconds: 1,
  unreachable: "The dashboard does not answer. Start it again with glee-mcp dashboard.",
});
