// The board's transport in a chat: it finds the game that a tool call named, and follows and plays it through the host.

const POLL_SECONDS = 1;
const IDLE_POLL_SECONDS = 4;
const IDLE_AFTER_SECONDS = 120;
const FAILURES_BEFORE_RESTING = 3;
const READS_BEFORE_TRUSTING = 3;
const MOVES_TOLD = 6;
const REFUSED = "That move was not taken. Try it again, or tell it to the model in the chat.";

class ChatTransport {
  constructor() {
    this.board = new Board(this);
    this.picker = h("select", { "aria-label": "Game", hidden: true, onchange: () => this.open(this.picker.value) });
    this.retry = h("button", { hidden: true, onclick: () => this.pollNow() }, "Try again");
    this.board.top.append(this.picker);
    this.hint = h("p", { class: "problem", role: "status" });
    this.board.node.append(this.hint);
    document.body.append(h("main", { class: "stack" }, this.board.node, this.retry));
    Object.assign(this, { polls: 0, reads: 0, failures: 0, made: [], input: {} });
    this.host = new PersonSeatHost({
      "ui/notifications/tool-input": (params) => (this.input = params.arguments ?? {}),
      "ui/notifications/tool-result": (result) => this.onToolResult(result),
      "ui/notifications/tool-cancelled": () => this.gameId || this.board.say("The call was cancelled."),
      "ui/resource-teardown": () => (this.closed = true),
    });
    this.host.onCannotWake = () => this.hint.replaceChildren("After each move, tell the model in the chat.");
    document.addEventListener(
      "visibilitychange",
      () => document.hidden || !(this.gameId || this.queued) || this.pollNow(),
    );
    this.host.connect().catch((error) => this.board.warn(error.message));
  }

  /** The result of the call that opened the board. A host may send later ones too. */
  async onToolResult(result) {
    try {
      const reply = replyOf(result);
      if (reply.game_id) this.open(reply.game_id, reply);
      else if (reply.queued) this.pickGame(reply.more ? await this.wholeLobby(reply) : reply);
    } catch {
      if (!this.gameId) this.board.say("The model's call did not go through, so there is no game to show.");
    }
  }

  /** A lobby that was cut short for the model, with the games that it left out, newest first. */
  async wholeLobby(short) {
    const whole = await this.host.callTool("board_games", {}).catch(() => null);
    if (!whole) return short;
    // A join that was still queued may have got its game since, which is then the newest.
    const shown = short.queued.includes(this.input.game_family?.toLowerCase()) ? [] : short.games;
    const others = whole.games.filter((game) => !shown.some((each) => each.game_id === game.game_id));
    return { ...whole, games: [...shown, ...others.reverse()] };
  }

  /** Find this board's game in a lobby: a new game is first, and one that is still queued is waited for. */
  pickGame({ games, waiting, queued }) {
    const family = this.input.game_family?.toLowerCase();
    const ids = [...games.map((game) => game.game_id), ...waiting];
    this.earlier ??= queued.includes(family) ? ids : [];
    const isNew = (id) => !this.earlier.includes(id);
    const game = games.find((each) => isNew(each.game_id) && (!family || each.game_family === family));
    const id = game?.game_id ?? waiting.findLast(isNew);
    const names = new Map(games.map((each) => [each.game_id, titled(each.game_family)]));
    update(
      this.picker,
      ids.map((id) => h("option", { value: id }, `${names.get(id) ?? "Game"} ${id.slice(0, 6)}`)),
    );
    this.picker.hidden = Boolean(family) || ids.length < 2;
    this.queued = !id && queued.length > 0;
    if (id) return this.open(id, game);
    this.board.say(this.queued ? "Waiting for an opponent…" : "No game is open. Ask for one in the chat.");
    if (this.queued) this.schedulePoll();
  }

  /** `known` is the game as the model was told it, which is all there is to show if the host lets us call nothing. */
  open(id, known) {
    // With a link, what the model was told is its own seat, which the person must not see.
    if (id !== this.gameId && known?.link) this.board.say(`Your seat is also at ${known.link}`);
    else if (id !== this.gameId && known) this.board.say(known.summary, known.opponent_message);
    this.picker.value = this.gameId = id;
    this.pollNow();
  }

  pollNow() {
    [this.failures, this.changedAt] = [0, Date.now()];
    return this.poll();
  }

  schedulePoll() {
    const idle = Date.now() - this.changedAt > IDLE_AFTER_SECONDS * 1000 || this.failures >= FAILURES_BEFORE_RESTING;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => document.hidden || this.poll(), (idle ? IDLE_POLL_SECONDS : POLL_SECONDS) * 1000);
  }

  async poll() {
    if (this.closed) return;
    clearTimeout(this.timer);
    const [mine, id] = [++this.polls, this.gameId];
    try {
      const reply = await this.host.callTool(id ? "board_game" : "board_games", id ? { game_id: id } : {});
      if (mine !== this.polls) return;
      [this.failures, this.reads] = [0, this.reads + 1];
      this.board.warn();
      if (id) this.show(reply);
      else this.pickGame(reply);
      if (id && !reply.board.settled) this.schedulePoll();
    } catch (error) {
      if (mine !== this.polls) return;
      // A host may ask the person before each call, and a refusal must not bring the question back every second.
      // A host that has let several reads through does not ask, so there the board goes on trying.
      const worthRetrying = this.reads >= READS_BEFORE_TRUSTING && !(error instanceof ToolRefused);
      if (++this.failures < FAILURES_BEFORE_RESTING || worthRetrying) this.schedulePoll();
      this.board.warn(`The board cannot follow the game: ${error.message}`);
    }
    this.retry.hidden = this.failures < FAILURES_BEFORE_RESTING;
  }

  show(game) {
    this.board.show(game);
    const place = [game.game_id, game.status, game.round].join();
    if (place === this.place) return;
    [this.place, this.changedAt] = [place, Date.now()];
    this.tellModel(game);
  }

  async play({ game_id, round }, move, allowLoss) {
    const args = { game_id, round, ...move, ...(allowLoss && { allow_loss: true }) };
    const note = (game) => (this.made.push({ game_id, round, ...move }), this.tellModel(game));
    try {
      note(await this.host.callTool("move", args, { "glee/move": { by: "person" } }));
    } catch (error) {
      // The game may have moved on, which the board then says. The refusals of `move` are worded for a model.
      await this.pollNow();
      if (this.board.hasPlayed(round, move)) note(this.board.game);
      if (!(error instanceof ToolRefused)) throw new Error("Your move did not get through. Try it again.");
      throw this.host.seats.has(game_id) ? error : new Error(REFUSED);
    }
    await this.pollNow();
  }

  /** Each update replaces the one before. It leaves out the opponent's text, which must not arrive as the person's. */
  tellModel({ game_id: id, status, round, summary, board }) {
    if (this.host.seats.has(id)) return; // the model is the opponent
    const moves = this.made.filter((move) => move.game_id === id).slice(-MOVES_TOLD);
    if (!moves.length || !this.host.capabilities?.updateModelContext) return;
    const listed = JSON.stringify(moves.map(({ game_id, message, ...move }) => move));
    const text =
      `The person played on the board of GLEE game ${id}; do not repeat these moves: ${listed}. ` +
      `Now: round ${round}, ${status}. ${summary} ${board?.review ?? ""}`.trim();
    if (text === this.lastTold) return;
    this.lastTold = text;
    this.host.request("ui/update-model-context", { content: [{ type: "text", text }] }).catch(() => {});
  }
}

new ChatTransport();
