// The board's transport in a browser: a person's page. Its address ends in #KEY or #KEY/GAME, which no server is sent.

const RETRY_SECONDS = 1;
const SILENT_SECONDS = 35; // longer than the server holds a request
const BAD_LINK = "This link opens no seat. It may be cut short, or have been replaced: ask for your link again.";
const WAIT_ENDED = "Your wait has ended with no game. The arena may have closed, or moved on to another exercise.";

const localTime = (iso) => new Date(iso).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

/** By their code, the refusals that the arena words for an agent. */
const PLAIN_WORDS = {
  bad_key: () => BAD_LINK,
  agent_deactivated: () => "This link has been switched off. Ask whoever gave it to you.",
  rate_limited: () => "That was too much at once. Wait a moment, and try again.",
  competition_closed: ({ detail }) => `Play closed on ${localTime(detail.competition_close_at)}.`,
  competition_not_open: ({ detail }) => `Play opens on ${localTime(detail.competition_open_at)}.`,
};

/** The server's refusal, as opposed to a request that got no answer. */
class SeatRefusal extends Error {
  constructor(response, reply) {
    super(PLAIN_WORDS[reply.code]?.(reply) ?? reply.detail?.message ?? reply.detail);
    this.status = response.status;
    this.retryAfter = Number(response.headers.get("Retry-After"));
  }
}

class SeatPage {
  constructor() {
    this.board = new Board(this);
    this.header = h("header", { class: "row" }, h("b", {}, "GLEE"));
    this.lobby = h("div", { class: "stack lobby" });
    this.problem = h("p", { class: "problem", role: "alert" });
    this.refusal = h("p", { class: "problem", role: "alert" });
    this.again = h("button", { class: "primary", hidden: true, onclick: () => this.playAgain() });
    this.board.top.append(this.again);
    this.board.node.hidden = true;
    const main = h("main", { class: "stack" }, this.problem, this.refusal, this.lobby, this.board.node);
    document.body.append(this.header, main);
    /** The open games that this page has led to, or listed. */
    this.known = new Set();
    addEventListener("hashchange", () => (update(this.refusal), this.follow()));
    // A phone drops its requests while it sleeps.
    document.addEventListener("visibilitychange", () => document.hidden || this.follow());
    this.follow();
  }

  get address() {
    const [, key, gameId] = /^#?(\w*)(?:\/([0-9a-f-]+))?/.exec(location.hash);
    return { key, gameId };
  }

  linkTo(gameId) {
    return `#${this.address.key}${gameId ? `/${gameId}` : ""}`;
  }

  async request(path, { body, signal } = {}) {
    const call = new AbortController(); // older phones lack AbortSignal.any
    const giveUp = () => call.abort();
    signal?.addEventListener("abort", giveUp, { signal: call.signal });
    setTimeout(giveUp, SILENT_SECONDS * 1000);
    const response = await fetch(`api/seat${path}`, {
      headers: { Authorization: `Bearer ${this.address.key}`, "Content-Type": "application/json" },
      referrerPolicy: "same-origin", // under no-referrer, some browsers give the Origin as null
      signal: call.signal,
      ...(body && { method: "POST", body: JSON.stringify(body) }),
    });
    const reply = await response.json();
    if (!response.ok) throw new SeatRefusal(response, reply);
    return reply;
  }

  /** Show each change in what the address names, from the version `after` on. The server answers when there is one. */
  async follow(after) {
    this.following?.abort();
    const { signal } = (this.following = new AbortController());
    while (!signal.aborted) {
      try {
        const query = new URLSearchParams({ game: this.address.gameId ?? "", after: after ?? "" });
        const state = await this.request(`?${query}`, { signal });
        after = state.version;
        update(this.problem);
        this.show(state);
        // A browser has six connections to a server, so a tab in the background keeps one only to await an opponent.
        if (document.hidden && !state.queued.length && state.game?.status !== "waiting") return;
      } catch (error) {
        if (signal.aborted) return;
        if ([401, 403, 404].includes(error.status)) return this.refused(error);
        after = null;
        update(this.problem, error.status ? error.message : "The connection is lost. Your game is kept. Trying again…");
        await new Promise((resolve) => setTimeout(resolve, (error.retryAfter || RETRY_SECONDS) * 1000));
      }
    }
  }

  refused(error) {
    if (this.address.gameId && error.status !== 401) return location.replace(this.linkTo());
    this.board.node.hidden = this.lobby.hidden = true;
    update(this.refusal);
    update(this.problem, error.status === 404 ? BAD_LINK : error.message);
  }

  show(state) {
    const isFirst = !this.state;
    if (this.lostItsWait(state)) update(this.refusal, WAIT_ENDED);
    const { game, open, name, served, exercise } = (this.state = state);
    const others = open.filter((each) => each.your_turn && each.game_id !== game?.game_id).length;
    update(
      this.header,
      h(
        "span",
        { class: "grow" },
        h("b", {}, "GLEE"),
        served && [" · ", untrusted(name)],
        exercise && [" · Exercise ", untrusted(exercise)],
      ),
      game &&
        h(
          "a",
          { href: this.linkTo(), "data-key": "games" },
          "Your games",
          others > 0 && ` (${others} waiting for you)`,
        ),
    );
    document.title = game?.status === "your_turn" ? "GLEE: your turn" : "GLEE";
    [this.board.node.hidden, this.lobby.hidden] = [!game, Boolean(game)];
    this.again.hidden = !(game?.status === "finished" && (served || game.rematch));
    update(this.again, !served ? "Rematch" : game?.still_dealt ? "Play again" : "Choose a game");
    if (game) this.board.show(game);
    else this.showLobby(state);
    const isShown = (each) => each.game_id === game?.game_id;
    const live = open.filter((each) => !each.held);
    const fresh = live.find((each) => !this.known.has(each.game_id));
    for (const each of open) each.held ? this.known.delete(each.game_id) : this.known.add(each.game_id);
    // On a served arena a new game has a clock, and a teacher's round can start it while another game is shown.
    const isDue = served ? !(isFirst && live.some(isShown)) : game?.status === "finished" && !isFirst;
    if (fresh && (!game || isDue)) location.hash = this.linkTo(fresh.game_id);
  }

  /** Whether the queue has dropped the person since the last state, with no game and not at their own wish. */
  lostItsWait({ queued, open, results }) {
    const before = this.state;
    if (!before?.queued.length || queued.length || this.lastAction === "leave") return false;
    const hasNoNewGame = open.every((each) => each.held || this.known.has(each.game_id));
    return hasNoNewGame && results?.[0]?.game_id === before.results?.[0]?.game_id;
  }

  showLobby(state) {
    const opened = [...this.lobby.querySelectorAll("details[open]")];
    update(this.lobby, seatLobby(state, this.linkTo.bind(this), this.act.bind(this)));
    for (const rules of opened) rules.open = true;
  }

  playAgain() {
    const { game_id, game_family, board, still_dealt: stillDealt } = this.state.game;
    if (!this.state.served) this.act("rematch", { game_id });
    else if (stillDealt) this.act("join", { game_family, practice: board.practice });
    else location.hash = this.linkTo();
  }

  async act(action, body = {}) {
    if (this.acting) return;
    [this.acting, this.lastAction] = [true, action];
    update(this.refusal);
    try {
      const { hash } = location;
      const { game, queued } = await this.request(`/${action}`, { body });
      // The held request may have led to the new game already.
      if (hash === location.hash && (game || queued.length)) location.hash = this.linkTo(game?.game_id);
    } catch (error) {
      update(this.refusal, error.status ? error.message : "That did not get through. Try it again.");
    }
    this.acting = false;
  }

  async play({ game_id, round }, move, allowLoss) {
    let state;
    try {
      state = await this.request("/move", { body: { game_id, round, move, allow_loss: allowLoss } });
    } catch (error) {
      throw error.status ? error : new Error("Your move did not get through. Try it again.");
    }
    // The held request brings the same news, and may already have brought later news.
    const { game } = this.state;
    if (game?.game_id !== game_id || game.round !== round || game.status !== "your_turn") return;
    this.show(state);
    this.follow(state.version);
  }
}

new SeatPage();
