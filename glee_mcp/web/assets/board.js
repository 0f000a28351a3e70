// The board: it shows one seat's game and lets the person move. A transport brings the game and takes the moves.

const STATUS_WORDS = { your_turn: "Your turn", waiting: "Opponent's turn", finished: "Finished" };
const HURRY_SECONDS = 20;

const quotation = (who, words) =>
  h("blockquote", { tabindex: 0 }, h("span", { class: "soft" }, `${who} says: `), untrusted(words));

class Board {
  /**
   * `transport.play(game, move, allowLoss)` sends a move, and throws if it is refused. The transport puts `node` in
   * its page, and calls `show` with each game as board_view.py describes it, `say` without one, and `warn`.
   */
  constructor(transport) {
    this.transport = transport;
    this.view = new GamePanel();
    this.heading = h("div", { class: "row grow" }, h("h1", {}, "GLEE"));
    /** The heading's row, to which a transport may add controls of its own. */
    this.top = h("div", { class: "row" }, this.heading);
    this.rules = h("details", { class: "rules", hidden: true });
    this.notice = h("p", { class: "notice", role: "alert" });
    this.summary = h("div", { class: "stack", role: "status" }, h("p", {}, "Waiting for a game…"));
    this.slot = h("div", { hidden: true });
    this.problem = h("p", { class: "problem", role: "alert" });
    this.view.node.hidden = true;
    this.turn = h("section", { class: "turn stack", tabindex: -1 }, this.notice, this.summary, this.slot);
    this.node = h("div", { class: "stack" }, this.top, this.rules, this.problem, this.turn, this.view.node);
    // By the second half of a double click, any button of the page may have moved under the pointer.
    addEventListener(
      "click",
      (event) => event.detail === 2 && event.target.closest("button") && event.stopPropagation(),
      true,
    );
    setInterval(() => this.deadline != null && this.showHeading(), 1000);
  }

  say(words, quoted) {
    update(this.summary, h("p", {}, words), quoted && quotation("The opponent", quoted));
  }

  /** Tell of trouble in following the game. With no words, the trouble is over. */
  warn(words) {
    update(this.problem, words);
  }

  show(game) {
    const { story, briefing, seconds_left: left } = game.board;
    this.game = game;
    this.deadline = left == null ? null : Date.now() + left * 1000;
    this.showHeading();
    this.rules.hidden = !briefing.rules.length;
    update(
      this.rules,
      h("summary", {}, briefing.goal, " ", h("b", {}, "Rules")),
      h(
        "ul",
        {},
        briefing.rules.map((rule) => h("li", {}, rule)),
      ),
    );
    this.view.node.hidden = false;
    this.view.show(story);
    this.showSummary();
    this.showControls();
  }

  showHeading() {
    const { game_family: family, round, status, board } = this.game;
    const left = this.deadline == null ? null : Math.max(Math.round((this.deadline - Date.now()) / 1000), 0);
    const clock = left < 60 ? `${left} s` : `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
    const { name } = this.opponent;
    update(
      this.heading,
      h("h1", {}, titled(family)),
      h(
        "span",
        { class: "soft grow" },
        `Round ${round}`,
        board.story.rounds && ` of ${board.story.rounds}`,
        name != null && [" against ", untrusted(name)],
      ),
      board.practice && h("span", { class: "tag", title: "This game counts toward no rating." }, "Practice"),
      left != null &&
        h(
          "span",
          { class: status === "your_turn" && left < HURRY_SECONDS ? "bad" : "soft", role: "timer" },
          status === "waiting" ? `The opponent has up to ${clock}` : `${clock} left`,
        ),
      h("span", { class: `tag ${status === "your_turn" ? "good" : ""}` }, this.game.held ?? STATUS_WORDS[status]),
    );
  }

  get opponent() {
    return Object.values(this.game.board.story.players).find((player) => !player.you);
  }

  showSummary() {
    const { status, summary, board } = this.game;
    const { story, briefing, controls, review, local, may_move: mayMove } = board;
    if (status === "finished")
      return update(
        this.summary,
        h("p", { class: "lead" }, summary),
        this.opponent.payoff != null && payoffs(story),
        review && h("p", {}, untrusted(review)),
      );
    const watching = local
      ? "The model or autoplay is making the moves, so the board only watches."
      : "On this platform no person may choose the moves, so the board only watches.";
    update(
      this.summary,
      h("p", {}, briefing.news),
      h("p", { class: `lead ${controls?.tone ?? ""}` }, controls?.lead ?? summary),
      controls?.said && quotation(this.opponent.role, controls.said),
      h("p", { class: "soft" }, controls?.detail),
      !mayMove && h("p", { class: "soft" }, watching),
    );
  }

  showControls() {
    const { game, form: old } = this;
    const { controls, may_move: mayMove } = game.board;
    const place = [game.game_id, game.status, game.round, mayMove].join();
    if (place === this.place) return;
    const sameGame = this.formGame?.game_id === game.game_id;
    if (!sameGame || old) update(this.notice);
    // Without a move of the person's, the form went because the model, autoplay or the clock took the turn.
    this.overtaken = sameGame && old && !old.sending ? this.formGame : null;
    if (this.overtaken && (old.hasDraft || old.sent)) this.tellOvertaken(this.overtaken, old.sent);
    const focused = document.hasFocus() && this.turn.contains(document.activeElement);
    const tooEarly = () => this.overtaken && this.tellOvertaken(this.overtaken);
    this.form =
      controls && mayMove && new MoveControls(controls, (move, loss) => this.play(game, move, loss), tooEarly);
    [this.place, this.formGame, this.slot.hidden] = [place, game, !this.form];
    this.slot.replaceChildren(...present([this.form && this.form.node]));
    // No button takes the focus, so that a key held down plays no second move.
    if (focused) (this.form ? this.form.node : this.turn).focus({ preventScroll: true });
    // On an iPhone a tapped button has no focus.
    if (focused || old?.sending) this.summary.scrollIntoView({ block: "nearest" });
  }

  async play(game, move, allowLoss) {
    const { form } = this;
    update(this.notice);
    try {
      await this.transport.play(game, move, allowLoss);
    } catch (error) {
      if (form !== this.form) this.tellOvertaken(game, move);
      throw error;
    }
  }

  /** Whether the game shows `move` as the seat's own in that round. A counteroffer may take the next round too. */
  hasPlayed(round, move) {
    const [first, next] = [round, round + 1].map((at) => this.game.board.last_played[at]);
    const played = { ...next, ...first };
    const isPlayed = ([key, value]) =>
      typeof value === "number" ? Math.abs(played[key] - value) < HALF_CENT : played[key] === value;
    return Boolean(first) && Object.entries(move).every(isPlayed);
  }

  /** Say how the turn of `game` ended, when no answer said that the person's move, `sent` or only begun, was played. */
  tellOvertaken({ round }, sent) {
    if (sent && this.hasPlayed(round, sent)) return update(this.notice, "Your move was played.");
    const { moves, players } = this.game.board.story;
    const played = moves.find((move) => move.round === round && players[move.player].you);
    const instead = played && ` Round ${round} stands as played: ${players[played.player].role} ${played.words}.`;
    update(this.notice, "The game moved on before your move got through.", instead);
  }
}
