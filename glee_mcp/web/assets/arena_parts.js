// What the arena's public page and the teacher's share.

const refreshSite = () => dispatchEvent(new Event("hashchange"));

/** A box that narrows a list of names. The server does the finding, since it sends a page of names at a time. */
class NameSearch {
  constructor() {
    const oninput = () => (urlState().has("skip") ? (location.hash = linkTo({ skip: null })) : refreshSite());
    this.node = h("input", { type: "search", placeholder: "Find a name", "aria-label": "Find a name", oninput });
  }
}

const namePager = (next) => pager(next, ["First names", "More names"], "skip");

/** One seat of a finished game. `named` draws the name of a player who is not the house. */
function seatCell(game, player, named) {
  const { name, type, role, payoff, route } = game.players[player];
  return [
    type === "house" ? [untrusted(name), h("span", { class: "soft" }, " (house)")] : named(name),
    h("p", { class: "soft" }, `${titled(role)} · ${money(payoff)}`, route === "program" && " · by a program"),
    game.forfeited_by === player && h("p", { class: "bad" }, `Forfeit: ${outcomeWords(game.outcome).toLowerCase()}`),
  ];
}
