// The teacher's page: who is here, rounds, voiding and marks.

const STATE_TONES = { stuck: "bad", playing: "good", away: "soft" };

class TeacherPage {
  constructor() {
    this.title = h("span");
    this.counts = h("p");
    this.actions = h("div", { class: "row" });
    this.told = h("p", { class: "note told", role: "status" });
    this.search = new NameSearch();
    [this.students, this.games] = [h("div", { class: "stack" }), h("div", { class: "stack" })];
    this.node = h(
      "div",
      { class: "stack" },
      card(this.title, null, this.counts, this.actions),
      this.told,
      card("Students", this.search.node, this.students),
      card("Finished games", null, this.games),
    );
  }

  load() {
    return request("api/teacher/class", { ...Object.fromEntries(urlState()), find: this.search.node.value });
  }

  /** Send a request, and show what `tell` makes of its answer. */
  async act(action, body, tell) {
    try {
      update(this.told, tell(await request(`api/teacher/${action}`, body)));
    } catch (error) {
      const words = error instanceof RequestRefused ? error.message : "That did not get through. Try it again.";
      update(this.told, h("span", { class: "bad" }, words));
    }
    this.toldAt = null;
    refreshSite();
  }

  /** A kept button keeps its first handler, so its key names all that the handler acts on. */
  button(words, key, onclick, more) {
    return h("button", { "data-key": `${words} ${key}`, onclick, ...more }, words);
  }

  show(data) {
    const { label, families, counts, picture_key: key } = data;
    // What was told is true of the class as it was then. A new link stays, since it cannot be shown again.
    this.toldAt ??= data.version;
    if (this.toldAt !== data.version && !this.told.querySelector("code")) update(this.told);
    const number = (...states) => count(states.reduce((sum, state) => sum + (counts[state] ?? 0), 0));
    update(this.title, "Exercise ", untrusted(label));
    update(
      this.counts,
      `${number("here", "waiting")} here with no game · ${number("playing")} playing · `,
      h("b", { class: counts.stuck > 0 && "bad" }, `${number("stuck")} stuck`),
      ` · ${number("away")} away`,
    );
    const projector = `./#${new URLSearchParams({ only: "picture", exercise: label, key })}`;
    update(
      this.actions,
      families.map((family) =>
        this.button(`Start a round of ${family}`, "", () => this.startRound(family), { class: "primary" }),
      ),
      this.button("Download the marks", label, () => this.download(label)),
      h("a", { href: projector, target: "_blank" }, "Open the projector's view"),
    );
    this.showStudents(data);
    this.showGames(data);
  }

  showStudents({ rows, next_skip: next }) {
    const columns = [
      ["Name", (row) => h("a", { href: linkTo({ agent: row.player_name, before: null }) }, untrusted(row.player_name))],
      [
        "Now",
        ({ state, note }) => [
          h("b", { class: STATE_TONES[state] }, titled(state)),
          h("p", { class: "soft" }, untrusted(note)),
        ],
      ],
      ["Games in the mark", (row) => count(row.games), "number"],
      ["Actions", (row) => h("div", { class: "row" }, this.studentButtons(row))],
    ];
    const empty = "Nobody is listed. Add students with glee-mcp arena add-agent.";
    update(this.students, table("Students", columns, rows, (row) => row.id, empty), namePager(next));
  }

  studentButtons({ id, player_name: name, game_id: gameId, shut_out: shutOut }) {
    const rename = () => {
      const given = prompt(`The new name of ${name}:`, name)?.trim();
      if (given) this.act("rename", { id, name: given }, () => ["Renamed to ", untrusted(given), "."]);
    };
    const letIn = () => this.act("let-in", { id }, () => [untrusted(name), " can play again."]);
    return [
      this.button("Rename", name, rename),
      this.button("New link", name, () => this.newLink(id, name)),
      shutOut && this.button("Let back in", name, letIn),
      gameId && this.button("Void game", gameId, () => this.voidGame(gameId, `the open game of ${name}`)),
    ];
  }

  showGames({ games, next_before: next }) {
    const whose = urlState().get("agent");
    const voiding = ({ game_id: id, players: { player_1: first, player_2: second } }) =>
      first.voided ? "Voided" : this.button("Void", id, () => this.voidGame(id, `${first.name} against ${second.name}`));
    const columns = [
      ["Finished", (game) => h("span", { class: "soft" }, moment(game.finished_at))],
      ["Player 1", (game) => seatCell(game, "player_1", untrusted)],
      ["Player 2", (game) => seatCell(game, "player_2", untrusted)],
      ["Outcome", (game) => !game.result.voided && outcomeWords(game.outcome), "wide"],
      ["Actions", voiding],
    ];
    const everyone = h("a", { href: linkTo({ agent: null, before: null }) }, "Show everyone's");
    update(
      this.games,
      whose && h("p", {}, "The games of ", h("b", {}, untrusted(whose)), ". ", everyone),
      table("Finished games", columns, games, (game) => game.game_id, "No game has ended yet."),
      pager(next),
    );
  }

  startRound(family) {
    this.act("round", { game_family: family }, ({ students }) =>
      students
        ? `The round has started for ${plural(students, "student")}.` +
          (students % 2 ? " One plays a simulated opponent." : "")
        : "No round has started: nobody is here with an open page and no game.",
    );
  }

  voidGame(id, which) {
    if (confirm(`Void ${which}? It will count for neither player. This cannot be undone.`))
      this.act("void", { game_id: id }, () => "The game is void.");
  }

  newLink(id, name) {
    if (!confirm(`Give ${name} a new link? The old one stops working at once.`)) return;
    this.act("new-link", { id }, ({ link }) => [
      "Send this to ",
      untrusted(name),
      ". It is shown only this once: ",
      h("code", {}, link),
      /^https?:\/\/(127\.|localhost|\[::1)/.test(link) && " For another device, put this computer's address in it.",
    ]);
  }

  download(label) {
    this.act("marks", {}, ({ csv }) => {
      // Excel reads a file as UTF-8 only if it begins with a byte order mark.
      const href = URL.createObjectURL(new Blob(["\ufeff", csv], { type: "text/csv" }));
      h("a", { href, download: `marks-${label}.csv` }).click();
      return "The marks are downloaded. A game that is still open is in no mark yet.";
    });
  }
}

runSite({
  name: "teacher",
  home: new TeacherPage(),
  seconds: 2,
  unreachable: "The arena does not answer. This page keeps trying.",
});
