// One game (a `story`) as game_view.py describes it: its settings, chart and moves. The board and replays show this.

const SEATS = ["player_1", "player_2"];

/** "You" always has the first colour. */
const seatHue = (story, player) => (SEATS.indexOf(player) + (story.players.player_2.you ? 1 : 0)) % 2;

function payoffs(story) {
  return h(
    "div",
    { class: "payoffs" },
    SEATS.map((player) => {
      const { role, you, name, payoff, percentile: rank } = story.players[player];
      return h(
        "div",
        { class: `hue-${seatHue(story, player)}` },
        h("p", { class: "soft" }, role, " · ", name == null ? (you ? "you" : "name hidden") : untrusted(name)),
        payoff != null && h("strong", { class: payoff < 0 && "bad" }, money(payoff)),
        rank != null && h("p", { class: "soft" }, `Percentile ${percentile(rank)}`),
      );
    }),
  );
}

/** Who chose a move. A guard's or a fallback's move stands out: the player did not make it. */
const chosenByTag = (by, ...more) =>
  h("span", { class: `tag ${["guard", "fallback"].includes(by) ? "bad" : ""}` }, untrusted(by), more);

function attribution({ by, reason, usage, seconds }, player) {
  const tokens = (usage?.input_tokens ?? 0) + (usage?.output_tokens ?? 0);
  const costs = [seconds >= 0.05 && `${seconds.toFixed(1)} s`, tokens > 0 && plural(tokens, "token")];
  if (usage?.cost > 0) costs.push(`$${usage.cost.toPrecision(2)}`);
  const spent = present(costs).join(", ");
  // The advisor words its reasons to whoever it moves for.
  const addressed = reason && !player.you && ["advisor", "fallback"].includes(by) && `Told to ${player.role}: `;
  const why = [addressed, reason && untrusted(reason), spent && ` (${spent})`];
  return h("p", { class: "credit soft" }, chosenByTag(by), " ", why);
}

class GamePanel {
  constructor() {
    this.chart = h("figure", { class: "chart" });
    this.facts = h("dl", { class: "facts" });
    this.units = h("div");
    this.moves = h("ol", { class: "moves", tabindex: 0, "aria-label": "Moves" });
    const picture = h("div", { class: "stack" }, this.chart, this.units);
    this.node = h("div", { class: "stack" }, this.facts, h("div", { class: "story" }, picture, this.moves));
  }

  /** The game after its first `step` moves. */
  show(story, step = story.moves.length) {
    const played = story.moves.slice(0, step);
    update(
      this.facts,
      story.facts.map(([label, value]) =>
        h("div", {}, h("dt", {}, label), h("dd", { class: value == null && "soft" }, value ?? "hidden")),
      ),
    );
    this.chart.hidden = !story.figure;
    update(this.chart, story.figure && drawn(story.figure, step));
    this.showUnits(story, step < story.moves.length ? played : null);
    update(
      this.moves,
      played.length
        ? played.map((move, at) => this.move(story, move, at === step - 1))
        : h("li", { class: "soft" }, "No move yet."),
    );
    const shown = `${story.game_id} ${step}`;
    if (shown !== this.shown) this.moves.scrollTop = this.moves.scrollHeight;
    this.shown = shown;
  }

  showUnits(story, played) {
    const settled = (unit) => !played || played.some((move) => move.round === unit.round && move.player === "player_2");
    this.units.hidden = !story.units.length;
    update(
      this.units,
      h(
        "ol",
        { class: "units", "aria-label": "Units" },
        story.units.map((unit) => {
          const { quality, bought } = settled(unit) ? unit : {};
          const known = ["high", "low"].includes(quality) ? quality : "";
          const fate = bought == null ? "" : bought ? "bought" : "passed";
          const words = `Round ${unit.round}: ${known || "unknown"} quality, ${fate || "not sold yet"}`;
          return h(
            "li",
            { class: `${known} ${fate}`, title: words, "aria-label": words },
            known ? known[0].toUpperCase() : fate && "?",
          );
        }),
      ),
      h("p", { class: "soft" }, "H and L: high and low quality. Filled: bought."),
    );
  }

  move(story, move, current) {
    return h(
      "li",
      { class: `hue-${seatHue(story, move.player)}`, "aria-current": current && "step" },
      h("span", { class: "round soft" }, `Round ${move.round}`),
      h("p", {}, h("b", {}, story.players[move.player].role), " ", move.words),
      move.message != null && h("blockquote", {}, untrusted(move.message)),
      move.credit && attribution(move.credit, story.players[move.player]),
    );
  }
}
