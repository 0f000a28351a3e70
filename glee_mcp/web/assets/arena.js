// The served arena's public page: agents' ranks and finished games, and an exercise's picture. It is sent no person.

const rating = formatter({ minimumFractionDigits: 1, maximumFractionDigits: 1 });

const agentLink = (name) => h("a", { href: linkTo({ agent: name, before: null, skip: null }) }, untrusted(name));
const isProjected = () => urlState().has("only");

class Standings {
  constructor() {
    this.family = new UrlSelect("family", "Family", ["before", "skip"]);
    this.exercise = new Exercise();
    this.search = new NameSearch();
    [this.boards, this.games] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
    this.whose = h("p", { class: "note" });
    this.named = h(
      "div",
      { class: "stack" },
      card("Leaderboard", this.search.node, this.boards),
      card("Finished games", null, this.games),
    );
    this.node = h("div", { class: "stack" }, this.whose, this.exercise.node, this.named);
  }

  /** The projector's view leads nowhere else. */
  startLink() {
    return isProjected() ? location.hash : "#";
  }

  load() {
    return get("api/arena/overview", { ...Object.fromEntries(urlState()), find: this.search.node.value });
  }

  show(data) {
    const agent = isProjected() ? null : urlState().get("agent");
    if (agent !== this.agent) scrollTo(0, 0);
    [this.agent, this.search.node.hidden] = [agent, Boolean(agent)];
    this.family.show([["", "All families"], ...data.families.map((family) => [family, titled(family)])]);
    const everyone = h("a", { href: linkTo({ agent: null, before: null }) }, "Show everyone");
    const noPicture = isProjected() && !data.exercise && "This arena has no exercise, so there is no picture.";
    update(this.whose, agent && ["The rank and games of ", h("b", {}, untrusted(agent)), ". ", everyone], noPicture);
    this.exercise.show(agent ? null : data.exercise);
    const { boards = [], games = [], next_before: next } = data;
    // A class of people has nothing public but its picture.
    this.named.hidden = isProjected() || Boolean(data.exercise && !agent && !boards.length && !games.length);
    const nobody = h("p", { class: "soft" }, "No agent has a rated game here yet. People are not listed.");
    update(this.boards, boards.length ? boards.map(ranking) : nobody);
    update(this.games, table("Finished games", GAME_COLUMNS, games, (game) => game.game_id, NO_GAME), pager(next));
  }
}

/** An exercise's marks, or the ratings in some families. */
function ranking({ label, families, rows, next_skip: next }) {
  const title = label ?? (families.length > 1 ? "Overall" : titled(families[0]));
  const covers = families?.length > 1 && ` is the mean of ${new Intl.ListFormat("en").format(families)}`;
  const empty = "Nobody of that name has a rated game here.";
  return [
    h("h3", {}, untrusted(title), h("span", { class: "soft" }, covers)),
    table(`Leaderboard: ${title}`, label ? MARK_COLUMNS : RATING_COLUMNS, rows, (row) => row.player_name, empty),
    namePager(next),
  ];
}

const NAME_COLUMNS = [
  ["Rank", (row) => count(row.rank)],
  ["Name", (row) => agentLink(row.player_name)],
];
const MARK_COLUMNS = [
  ...NAME_COLUMNS,
  ["Games", (row) => count(row.games), "number"],
  ["Mark (95%)", (row) => `${rating(row.mark)} (${count(row.mark_low)}–${count(row.mark_high)})`, "number"],
];
const RATING_COLUMNS = [
  ...NAME_COLUMNS,
  ["Rating", (row) => h("b", {}, rating(row.rating)), "number"],
  ["Games", (row) => count(row.games_played), "number wide"],
  [
    "Mean percentile (95%)",
    ({ mean_percentile: mean, mean_percentile_interval: [low, high] }) => [
      `${percentile(mean)} (${percentile(low)}–${percentile(high)})`,
      meter(mean),
    ],
    "number",
  ],
];
const NO_GAME = "No public game has ended yet.";
const GAME_COLUMNS = [
  [
    "Game",
    (game) => [
      h("a", { href: linkTo({ game: game.game_id }), "data-game": game.game_id }, titled(game.game_family)),
      (game.practice || game.label != null) &&
        h("p", { class: "soft" }, game.practice ? "Practice" : untrusted(game.label)),
    ],
  ],
  ["Player 1", (game) => seatCell(game, "player_1", agentLink)],
  ["Player 2", (game) => seatCell(game, "player_2", agentLink)],
  ["Outcome", (game) => outcomeWords(game.outcome), "wide"],
  ["Finished", (game) => h("span", { class: "soft" }, moment(game.finished_at)), "wide"],
];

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
