// A person's own page between games: what they can join, their open games and their results.

/** `linkTo(id)` is the address of one of their games, and `act(action, body)` sends a request. */
function seatLobby(state, linkTo, act) {
  const { served, families, queued, open, scores, results, exercise, house_after: houseAfter } = state;
  const section = (title, ...items) =>
    h("section", { class: "stack", "data-key": title }, h("h2", {}, title), h("ul", { class: "games" }, items));
  const gameRow = ({ game_id: id, game_family: family }, about, ...more) =>
    h(
      "li",
      { "data-key": id },
      h("a", { class: "row", href: linkTo(id) }, h("span", { class: "grow" }, h("b", {}, titled(family)), about), more),
    );
  const openRow = (game) =>
    gameRow(
      game,
      null,
      h("span", { class: `tag ${game.your_turn ? "good" : ""}` }, game.held ?? (game.your_turn ? "Your turn" : "Waiting")),
    );
  const resultRow = (game) =>
    gameRow(
      game,
      h("span", { class: "soft" }, ` as ${titled(game.role)}, against `, untrusted(game.opponent)),
      game.practice && h("span", { class: "tag" }, "Practice"),
      game.label && h("span", { class: "tag" }, untrusted(game.label)),
      game.by_program && h("span", { class: "tag" }, "By a program, in no mark"),
      h("span", {}, game.voided ? "Voided" : (game.forfeit ?? `${outcomeWords(game.outcome)}: ${money(game.payoff)}`)),
      game.percentile == null && h("span", { class: "soft" }, "Does not count"),
      game.percentile != null && h("span", { class: "soft" }, `Percentile ${percentile(game.percentile)}`),
    );
  const familyRow = ({ name, rules }) => {
    const join = (label, practice) =>
      h(
        "button",
        {
          class: !practice && "primary",
          "aria-label": `${label} ${titled(name)}`,
          disabled: queued.length > 0,
          onclick: () => act("join", { game_family: name, practice }),
        },
        label,
      );
    const rating = scores[name] && ` Rating ${count(scores[name].rating)}, ${plural(scores[name].games_played, "game")}`;
    // A mark is not made from the rating, which also spans every exercise.
    const score = exercise ? ` ${plural(state.exercise_games[name] ?? 0, "game")} counted in this exercise` : rating;
    const title = h("span", { class: "grow" }, h("b", {}, titled(name)), h("span", { class: "soft" }, score));
    return h(
      "li",
      { "data-key": name },
      h("div", { class: "row" }, title, h("span", { class: "row" }, join("Play", false), join("Practise", true))),
      h("details", {}, h("summary", { class: "soft" }, "Rules"), h("p", {}, rules)),
    );
  };
  const otherwise = houseAfter
    ? ` If nobody ${exercise ? "new " : ""}comes within ${count(houseAfter)} seconds, you get a simulated opponent.`
    : "";
  const guide = served
    ? (exercise
        ? "Keep this page open for your teacher's rounds. Play meets a classmate, and counts toward your mark. "
        : "Play meets whoever else joins, and counts toward your rating. ") +
      "Practise starts at once, against a simulated opponent, and does not count."
    : !open.length && "No game is open. Start one where you got this link.";
  return [
    h("h1", {}, "Your games"),
    state.shut_out_until &&
      h(
        "p",
        { class: "waiting", "data-key": "shut out" },
        "You ran out of time in three games in a row. You can play again at ",
        new Date(state.shut_out_until).toLocaleTimeString([], { timeStyle: "short" }),
        `, or when ${exercise ? "your teacher" : "the host"} lets you back in.`,
      ),
    queued.length > 0 &&
      h(
        "div",
        { class: "row waiting", role: "status", "data-key": "waiting" },
        h("p", { class: "grow" }, `Waiting for an opponent in ${queued.map(titled).join(" and ")}.${otherwise}`),
        h("button", { onclick: () => act("leave") }, "Stop waiting"),
      ),
    open.length > 0 && section("Open games", open.map(openRow)),
    guide && h("p", { class: "soft", "data-key": "guide" }, guide),
    families.length > 0 && section("Start a game", families.map(familyRow)),
    results.length > 0 && section("Results", results.map(resultRow)),
  ];
}
