// The board: it shows one seat's game and lets the person move. A transport brings the game and takes the moves.

const STATUS_WORDS = { your_turn: "Your turn", waiting: "Opponent's turn", finished: "Finished" };

class Board {
  /**
   * `transport.play(game, move, allowLoss)` sends a move, and throws if it is refused. The transport puts `node` in
   * its page, and calls `show` with each game as board_view.py describes it, `say` without one, and `warn`.
   */
  constructor(transport) {
    this.transport = transport;
    this.view = new GamePanel(190);
    this.heading = h("div", { class: "row grow" }, h("h1", {}, "GLEE"));
    /** The heading's row, to which a transport may add controls of its own. */
    this.top = h("div", { class: "row" }, this.heading);
    this.summary = h("div", { class: "stack", role: "status" }, h("p", {}, "Waiting for a game…"));
    this.slot = h("div");
    this.problem = h("p", { class: "problem", role: "alert" });
    this.view.node.hidden = true;
    this.node = h(
      "div",
      { class: "stack" },
      this.top,
      this.view.node,
      h("section", { class: "turn" }, h("div", { class: "stack" }, this.summary, this.slot)),
      this.problem,
    );
  }

  say(words, quoted) {
    update(this.summary, h("p", {}, words), quoted && h("blockquote", {}, "The opponent says: ", untrusted(quoted)));
  }

  /** Tell of trouble in following the game. With no words, the trouble is over. */
  warn(words) {
    update(this.problem, words);
  }

  show(game) {
    const { story, controls, review, local, may_move: mayMove, seconds_left: left } = game.board;
    const place = [game.game_id, game.status, game.round, mayMove].join();
    const opponent = Object.values(story.players).find((player) => !player.you);
    const over = game.status === "finished";
    update(
      this.heading,
      h("h1", {}, titled(game.game_family)),
      h(
        "span",
        { class: "soft grow" },
        `Round ${game.round}`,
        opponent.name != null && [" against ", untrusted(opponent.name)],
      ),
      game.board.practice && h("span", { class: "tag" }, "Practice"),
      left != null && h("span", { class: "soft" }, `${count(left)} s left`),
      h("span", { class: `tag ${game.status === "your_turn" ? "good" : ""}` }, STATUS_WORDS[game.status]),
    );
    this.view.node.hidden = false;
    this.view.show(story);
    const pays = controls?.decisions.find((decision) => decision.pays != null)?.pays;
    update(
      this.summary,
      over && payoffs(story),
      pays != null &&
        h(
          "p",
          { class: `pays ${pays < 0 ? "bad" : "good"}` },
          `Accepting ${pays < 0 ? "loses" : "pays"} you ${money(Math.abs(pays))}`,
        ),
      h("p", {}, game.summary),
      review && h("p", { class: "soft" }, untrusted(review)),
      !local &&
        !over &&
        h("p", { class: "soft" }, "On this platform no person may choose the moves, so the board only watches."),
    );
    if (place === this.place) return;
    this.place = place;
    const focused = this.slot.contains(document.activeElement);
    const form = controls && mayMove && new MoveControls(controls, (move, loss) => this.transport.play(game, move, loss));
    this.slot.replaceChildren(...present([form && form.node]));
    this.slot.hidden = !form;
    // The group takes the focus and not a button, so that a key held down plays no second move.
    if (focused && form) form.node.focus({ preventScroll: true });
  }
}
