// An exercise's results on the arena's page: for each family, the offers as dots beside what theory predicts.

const UNITS = { share: formatter({ style: "percent", maximumFractionDigits: 1 }), money };
const MOST_ROUNDS = 20;

class Exercise {
  constructor() {
    this.choice = new UrlSelect("exercise", "Exercise", []);
    this.pictures = h("div", { class: "stack" });
    this.aloneLink = h("a");
    this.node = card("Exercise", [this.aloneLink, this.choice.node], this.pictures);
    this.node.hidden = true;
    new ResizeObserver(() => this.pictures.clientWidth !== this.width && requestAnimationFrame(() => this.draw())).observe(
      this.pictures,
    );
  }

  /** `exercise` is null on an arena that has none. `isAlone` says that the page shows nothing else. */
  show(exercise, isAlone) {
    this.aloneLink.href = linkTo({ only: isAlone ? null : "picture" });
    update(this.aloneLink, isAlone ? "Show names and scores too" : "Show alone, with no names");
    [this.exercise, this.node.hidden] = [exercise, !exercise];
    if (exercise) this.choice.show(exercise.labels.map((label) => [label, label]), exercise.label);
    this.draw();
  }

  draw() {
    if (!this.exercise) return;
    this.width = this.pictures.clientWidth;
    const family = urlState().get("family");
    const shown = this.exercise.pictures.filter((picture) => !family || picture.family === family);
    const nothing = h("p", { class: "soft" }, "No game of this exercise has ended yet.");
    update(this.pictures, shown.length ? shown.map((picture) => offersFigure(picture, this.width || 320)) : nothing);
  }
}

function offersFigure(picture, width) {
  const { family, games, offers, taken, series, lines, settings, theory, counted } = picture;
  const [noun, verb] = counted;
  const summary = `${plural(games, "game")}, ${plural(offers, noun)}, ${count(taken)} ${verb}`;
  const [plot, outside] = offersPlot(picture, width, summary);
  const notes = [
    `A larger dot stands for more ${noun}s. Left out: simulated opponents' moves, and ${noun}s that got no answer.`,
    outside && `${plural(outside, noun)} ${outside === 1 ? "lies" : "lie"} outside the picture.`,
    settings.length && `In every game: ${settings.join(", ")}.`,
  ];
  return h(
    "figure",
    { class: "chart offers", "data-key": family },
    h("h3", {}, titled(family), h("span", { class: "soft" }, ` ${summary}`)),
    h(
      "p",
      { class: "row legend" },
      h("span", { class: "soft grow" }, picture.y),
      series.map((name, at) => h("span", { class: `dot hue-${at} series-${at}` }, name)),
      lines.map(([name], at) => h("span", { class: `dash ${lineHue(lines, at)}` }, name)),
    ),
    plot,
    h("figcaption", {}, h("p", {}, h("b", {}, "Theory: "), theory), h("p", { class: "soft" }, notes.filter(Boolean).join(" "))),
  );
}

/** Where each series has a line, the two share a colour. */
const lineHue = (lines, at) => `hue-${lines.length > 1 ? at : 2}`;

/** The drawing, and how many offers it leaves out: those of late rounds, and prices that would flatten the rest. */
function offersPlot({ shows_rates: showsRates, x: xName, y: yName, unit, dots, lines, guides, series }, width, summary) {
  const [format, byRound, height] = [UNITS[unit], xName === "Round", width < 500 ? 260 : 340];
  const levels = guides.map((guide) => guide[1]);
  const ceiling = levels.length ? Math.max(...levels) * (unit === "share" ? 4 : 2.5) : Infinity;
  const lastRound = showsRates ? Infinity : MOST_ROUNDS;
  const inside = dots.filter(([a, b]) => b <= ceiling && (!byRound || a <= lastRound));
  const span = levels.length ? [...levels, ...inside.map((dot) => dot[1])] : [0, unit === "share" ? 1 : 100];
  const yTicks = ticks(...extent(span), 5, 0.01);
  const [first, last] = byRound ? [0.5, Math.max(1, ...inside.map((dot) => dot[0])) + 0.5] : [0, 100];
  const left = 14 + 7 * Math.max(...yTicks.map((tick) => format(tick).length));
  const [right, top, bottom] = [width - 14, 14, height - 44];
  const x = (value) => +(left + ((value - first) / (last - first)) * (right - left)).toFixed(1);
  const y = (value) => +(bottom - ((value - yTicks[0]) / (yTicks.at(-1) - yTicks[0])) * (bottom - top)).toFixed(1);
  const across = (kind, value) => svg("line", { class: kind, x1: left, x2: right, y1: y(value), y2: y(value) });
  const column = byRound ? x(2) - x(1) : 0;
  const most = Math.max(1, ...inside.map((dot) => dot[3]));
  const [least, largest] = byRound && column < 30 ? [2.5, 5] : [4, showsRates ? 7 : 13];
  const radius = (many) => (least * Math.sqrt(1 + (many - 1) * Math.min(1, ((largest / least) ** 2 - 1) / most))).toFixed(1);
  const path = (points) => {
    const level = points.every((point) => point[1] === points[0][1]);
    const drawn = level ? [first, last].map((a) => [a, points[0][1]]) : points.filter(([a]) => a <= last);
    // Each round has a prediction of its own, which holds across that round's column.
    const steps = byRound && !level ? drawn.flatMap(([a, b]) => [a - 0.5, a + 0.5].map((edge) => [edge, b])) : drawn;
    return steps.map(([a, b]) => `${x(a)},${y(b)}`).join(" ");
  };
  const plot = svg(
    "svg",
    { height, role: "img", "aria-label": `${yName}, by ${xName.toLowerCase()}: ${summary}.` },
    yTicks.map((tick) => [
      across("rule", tick),
      svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, format(tick)),
    ]),
    ticks(first, last, width / 60, 1)
      .filter((tick) => tick >= first && tick <= last)
      .map((tick) => svg("text", { x: x(tick), y: bottom + 24, "text-anchor": "middle" }, brief(tick))),
    svg("text", { x: (left + right) / 2, y: height - 3, "text-anchor": "middle" }, xName),
    guides.map(([name, value], at) => [
      across("guide", value),
      svg("text", { x: at ? right : left + 4, y: y(value) - 6, "text-anchor": at ? "end" : "start" }, name),
    ]),
    lines.map(([, points], at) => svg("polyline", { class: lineHue(lines, at), points: path(points) })),
    inside.map(([a, b, kind, many]) =>
      svg(
        "circle",
        { class: `hue-${kind} series-${kind}`, cx: x(a) + (kind - 0.5) * Math.min(column / 2.5, 44), cy: y(b), r: radius(many) },
        svg("title", {}, `${series[kind]}: ${count(many)} at ${format(b)}. ${xName}: ${brief(a)}`),
      ),
    ),
  );
  const total = (some) => some.reduce((sum, dot) => sum + dot[3], 0);
  return [plot, total(dots) - total(inside)];
}
