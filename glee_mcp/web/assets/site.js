// What the dashboard, the arena's page and the teacher's share: the frame, polling and the replay.
// The address's fragment holds all that is chosen, so that Back, reloading and bookmarks work.

const urlState = () => new URLSearchParams(location.hash.slice(1));

/** A private page's link has its key there too, as a name with no value. No server is sent it in an address. */
const linkKey = () => [...urlState()].find(([, value]) => !value)?.[0] ?? "";

/** The address with `changes`. What `query` lacks is left behind. */
function linkTo(changes, query = urlState()) {
  for (const [name, value] of Object.entries(changes)) {
    if (value == null || value === "") query.delete(name);
    else query.set(name, value);
  }
  return `#${query}`;
}

const linkAfresh = (changes = {}) => linkTo(changes, new URLSearchParams(linkKey()));

/** The server has no answer to what the address asks. */
class BadAddress extends Error {}
class RequestRefused extends Error {}
class BadKey extends RequestRefused {}

/** A GET, or with a `body` a POST. */
async function request(path, body) {
  const reply = await fetch(path, {
    headers: linkKey() ? { Authorization: `Bearer ${encodeURIComponent(linkKey())}` } : {},
    referrerPolicy: "same-origin", // under no-referrer, some browsers give the Origin as null
    signal: AbortSignal.timeout(30_000),
    ...(body && { method: "POST", body: JSON.stringify(body) }),
  });
  const answer = await reply.json();
  if (reply.ok) return answer;
  if (reply.status === 429)
    throw new RequestRefused("Too many pages on your network are asking at once. This one tries again shortly.");
  if (answer.code === "bad_key") throw new BadKey(answer.detail);
  throw new (body || reply.status >= 500 ? RequestRefused : BadAddress)(answer.detail.message ?? answer.detail);
}

const get = (path, query = {}) =>
  request(`${path}?${new URLSearchParams(Object.entries(query).filter(([, value]) => value != null))}`);

const HUES = 5;
const familyHue = (family) => (FAMILIES.indexOf(family) + HUES) % HUES;
const familyName = (family) => h("span", { class: `dot hue-${familyHue(family)}` }, titled(family));
const moment = (time) => new Date(time).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });

const forfeitWords = (name, outcome) => [
  untrusted(name),
  outcome === "timeout" ? " ran out of time" : " made too many invalid moves",
];

function meter(share, hue = 0) {
  const bar = h("span");
  bar.style.width = `${(share ?? 0) * 100}%`;
  return share != null && h("span", { class: `meter hue-${hue}` }, bar);
}

const card = (title, tools, ...content) =>
  h("section", { class: "card stack" }, h("div", { class: "row" }, h("h2", { class: "grow" }, title), tools), content);

/** A link that saves a figure as a file. */
function saveLink(figure) {
  const markup = new XMLSerializer().serializeToString(drawn(figure));
  const [href, title] = [`data:image/svg+xml,${encodeURIComponent(markup)}`, figure[1]["aria-label"]];
  const download = `${title.toLowerCase().match(/[\p{L}\p{N}]+/gu).join("-")}.svg`;
  return h("a", { class: "save soft", href, download, "aria-label": `Save as SVG: ${title}` }, "Save as SVG");
}

const savable = (figure) => h("figure", { class: "chart" }, drawn(figure), saveLink(figure));

/** Buttons that lead to the cards in `node`, if they are many. A link would replace what the address holds. */
function contents(node) {
  const headings = () => [...node.querySelectorAll(".card h2")].filter((heading) => heading.checkVisibility());
  const button = ({ textContent: title }) => {
    function onclick() {
      const heading = headings().find((each) => each.textContent === title);
      heading.closest(".card").scrollIntoView();
      Object.assign(heading, { tabIndex: -1 }).focus();
    }
    return h("button", { onclick, "data-key": title }, title);
  };
  return headings().length > 2 && headings().map(button);
}

/** A menu that sets `name` in the address. `resets` are the names that a new choice makes meaningless. */
class UrlSelect {
  constructor(name, label, resets = ["before"]) {
    this.name = name;
    const cleared = Object.fromEntries(resets.map((each) => [each, null]));
    const onchange = () => (location.hash = linkTo({ ...cleared, [name]: this.node.value }));
    this.node = h("select", { "aria-label": label, onchange });
  }

  /** `options` are [value, words]. */
  show(options, value = urlState().get(this.name) ?? "") {
    const all = options.some((option) => option[0] === value) ? options : [...options, [value, titled(value)]];
    update(
      this.node,
      all.map(([value, words]) => h("option", { value }, words)),
    );
    if (this.node.value !== value) this.node.value = value;
  }
}

class Replay {
  constructor() {
    this.view = new GamePanel();
    this.title = h("h2", { tabindex: -1 });
    this.about = h("div", { class: "stack" });
    [this.review, this.save] = [h("p"), h("p")];
    this.place = h("span", { class: "soft" });
    this.back = h("a", {}, "All games");
    this.slider = h("input", { type: "range", class: "grow", "aria-label": "Move", oninput: () => this.go(0) });
    this.current = h("ol", { class: "current", tabindex: 0, "aria-label": "This move", "aria-live": "polite" });
    const stepper = h(
      "div",
      { class: "stepper" },
      h(
        "div",
        { class: "row" },
        h("button", { onclick: () => this.go(-1) }, "Previous"),
        h("button", { onclick: () => this.go(1) }, "Next"),
        this.slider,
        this.place,
      ),
      this.current,
    );
    this.node = h(
      "section",
      { class: "card stack" },
      h("div", { class: "row" }, h("div", { class: "grow" }, this.title), this.back),
      this.about,
      this.review,
      stepper,
      this.view.node,
      this.save,
    );
  }

  show(story) {
    const fresh = story.game_id !== this.story?.game_id;
    const following = fresh || this.slider.valueAsNumber === this.story.moves.length;
    this.story = story;
    this.slider.max = story.moves.length;
    if (following) this.slider.value = story.moves.length;
    this.back.href = linkTo({ game: null, seat: story.seat });
    const offender = story.players[story.forfeited_by];
    const state = story.outcome ? outcomeWords(story.outcome) : "In flight";
    update(this.title, familyName(story.game_family), " ", h("span", { class: "tag" }, state));
    const { opponent, revealed, account, costliest_move: costliest, rated } = story.review ?? {};
    const notes = [story.finished_at && moment(story.finished_at), (story.practice || rated === false) && "unrated"];
    const rewound = story.rewound_from ?? story.review?.rewound_from;
    if (rewound) notes.push(`rewound to round ${rewound.round}`);
    update(
      this.about,
      h(
        "p",
        { class: "soft" },
        present(notes).map((note) => `${note} · `),
        untrusted(story.game_id),
      ),
      offender && h("p", { class: "bad" }, forfeitWords(offender.name, story.outcome), "."),
      payoffs(story),
    );
    const met = opponent?.character && `The opponent was "${opponent.name}": ${opponent.character}`;
    update(this.review, untrusted([met, revealed, account, costliest].filter(Boolean).join(" ")));
    this.review.hidden = !this.review.textContent;
    update(this.save, story.figure && saveLink(story.figure));
    this.go(0);
  }

  go(by) {
    this.slider.valueAsNumber += by;
    this.place.textContent = `Move ${this.slider.value} of ${this.story.moves.length}`;
    const move = this.story.moves[this.slider.valueAsNumber - 1];
    update(
      this.current,
      move ? this.view.move(this.story, move) : h("li", { class: "soft" }, "Before the first move."),
    );
    this.view.show(this.story, this.slider.valueAsNumber);
  }
}

/** Build the page, and keep it fresh. `home` has `node`, `load()`, `show(data)`, and perhaps `startLink()`. */
function runSite({ name, tools, home, storyPath, seconds, unreachable }) {
  const replay = new Replay();
  const status = h("span", { class: "soft", role: "status" });
  const problem = h("p", { class: "problem", role: "alert" });
  const start = h("a", {}, "GLEE ", h("span", {}, name));
  const title = h("h1", { class: "grow" }, start);
  const menus = h("div", {}, tools);
  const parts = h("nav", { class: "row contents", "aria-label": "Contents" });
  replay.node.hidden = home.node.hidden = true;
  document.body.append(
    h("header", { class: "row" }, title, status, menus),
    h("main", { class: "stack" }, problem, parts, home.node, replay.node),
  );
  let [timer, turn, shownGame, homeScroll] = [0, 0, null, 0];

  function switchTo(game) {
    if (game && !shownGame) homeScroll = scrollY;
    [home.node.hidden, menus.hidden, replay.node.hidden] = [Boolean(game), Boolean(game), !game];
    return () => {
      if (game === shownGame) return;
      const opener = [...home.node.querySelectorAll("a[data-game]")].find((link) => link.dataset.game === shownGame);
      (game ? replay.title : opener)?.focus({ preventScroll: true });
      scrollTo(0, game ? 0 : homeScroll);
      shownGame = game;
    };
  }

  async function refresh() {
    clearTimeout(timer);
    const [mine, game] = [++turn, urlState().get("game") || null];
    try {
      const data = await (game ? get(storyPath(encodeURIComponent(game))) : home.load());
      if (mine !== turn) return;
      const settle = switchTo(game);
      (game ? replay : home).show(data);
      update(parts, contents(home.node));
      settle();
      update(problem);
      update(status, h("span", { class: "dot good" }, "Live"));
    } catch (error) {
      if (mine !== turn) return;
      if (error instanceof BadAddress || error instanceof BadKey) {
        home.node.hidden = menus.hidden = replay.node.hidden = true;
        update(parts);
      }
      if (error instanceof BadAddress) {
        const back = game ? linkTo({ game: null }) : linkAfresh();
        update(problem, error.message.replace(/\.?$/, ". "), h("a", { href: back }, "Back to all games"));
      } else update(problem, error instanceof RequestRefused ? error.message : unreachable);
      update(status, h("span", { class: "dot bad" }, "Not updating"));
    }
    start.href = home.startLink?.() ?? linkAfresh({ seat: urlState().get("seat") });
    if (!document.hidden) timer = setTimeout(refresh, seconds * 1000);
  }

  addEventListener("hashchange", refresh);
  document.addEventListener("visibilitychange", refresh);
  refresh();
}
