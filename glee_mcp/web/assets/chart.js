// A line chart, drawn at its real width so that its text keeps its size on a phone.

const MOST_DOTS = 30;

/** Round numbers that cover `low` to `high`, about `wanted` of them. */
function ticks(low, high, wanted, least) {
  if (low === high) [low, high] = [low - (Math.abs(low) / 10 || 1), high + (Math.abs(high) / 10 || 1)];
  const rough = Math.max((high - low) / wanted, least);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, power >= 10 ? 2.5 : 2, 5, 10].find((factor) => power * factor >= rough * 0.999);
  const first = Math.floor(low / step + 1e-9);
  const length = Math.min(Math.ceil(high / step - 1e-9) - first + 1, 20);
  return Array.from({ length }, (_, at) => (first + at) * step);
}

const extent = (numbers) => [Math.min(...numbers), Math.max(...numbers)];

class Chart {
  constructor(height) {
    this.height = height;
    this.node = h("figure", { class: "chart" });
    new ResizeObserver(() => this.node.clientWidth !== this.width && requestAnimationFrame(() => this.draw())).observe(
      this.node,
    );
  }

  /**
   * `series` is a list of {name, hue, points: [[x, y]]}. `xSpan` and `ySpan` are values to include, `guides` are
   * [label, y], and `dates` says that x is a time in seconds.
   */
  show(spec) {
    const shown = JSON.stringify(spec);
    if (shown === this.shown) return;
    this.shown = shown;
    this.spec = { guides: [], xSpan: [], ySpan: [], format: brief, exact: spec.format ?? brief, ...spec };
    this.draw();
  }

  draw() {
    if (!this.spec) return;
    const { title, series, empty } = this.spec;
    const drawn = series.filter((line) => line.points.length);
    this.width = this.node.clientWidth;
    update(
      this.node,
      h(
        "figcaption",
        { class: "row legend" },
        h("span", { class: "soft grow" }, title),
        h(
          "span",
          { class: "row legend" },
          drawn.map((line) => h("span", { class: `dot hue-${line.hue}` }, line.name)),
        ),
      ),
      drawn.length || this.spec.xSpan.length ? this.plot(drawn) : h("p", { class: "soft" }, empty),
    );
  }

  plot(series) {
    const { title, guides, xSpan, ySpan, format, exact, dates, xName } = this.spec;
    const [width, height] = [this.width || 320, this.height];
    const points = series.flatMap((line) => line.points);
    const heights = [...points.map((point) => point[1]), ...guides.map((guide) => guide[1]), ...ySpan];
    const yTicks = ticks(...extent(heights.length ? heights : [0, 100]), 4, 0.01);
    let [first, last] = extent([...points.map((point) => point[0]), ...xSpan]);
    if (first === last) last += 1;
    const left = 12 + 7 * Math.max(...yTicks.map((tick) => format(tick).length));
    const [right, top, bottom] = [width - 10, 10, height - 22];
    const x = (value) => +(left + ((value - first) / (last - first)) * (right - left)).toFixed(1);
    const y = (value) => +(bottom - ((value - yTicks[0]) / (yTicks.at(-1) - yTicks[0])) * (bottom - top)).toFixed(1);
    const across = (kind, value) => svg("line", { class: kind, x1: left, x2: right, y1: y(value), y2: y(value) });
    const beside = (value) => y(value) + (y(value) < top + 20 ? 15 : -5);
    const within = (tick) => tick >= first && tick <= last;
    const xTicks = dates ? [first, last] : ticks(first, last, width / 70, 1).filter(within);
    const when = (seconds) => new Date(seconds * 1000).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
    const place = (value) => (dates ? when(value) : `${xName} ${count(value)}`);
    const latest = series.map(({ name, points }) => `${name}: ${exact(points.at(-1)[1])}`).join(", ");
    return svg(
      "svg",
      { height, role: "img", "aria-label": `${title}. ${latest ? `Latest: ${latest}` : "Nothing yet"}.` },
      yTicks.map((tick) => [
        across("rule", tick),
        svg("text", { x: left - 8, y: y(tick) + 4, "text-anchor": "end" }, format(tick)),
      ]),
      xTicks.map((tick, at) =>
        svg(
          "text",
          { x: x(tick), y: height - 4, "text-anchor": dates ? ["start", "end"][at] : "middle" },
          dates ? when(tick) : brief(tick),
        ),
      ),
      guides.map(([label, value], at) => [
        across("guide", value),
        svg("text", { x: at % 2 ? left + 8 : right, y: beside(value), "text-anchor": at % 2 ? "start" : "end" }, label),
      ]),
      series.map(({ name, hue, points }) =>
        svg(
          "g",
          { class: `hue-${hue}` },
          svg("polyline", { points: points.map(([a, b]) => `${x(a)},${y(b)}`).join(" ") }),
          points.map(([a, b], at) => {
            const quiet = (this.spec.plain || points.length > MOST_DOTS) && at < points.length - 1;
            return svg(
              "circle",
              { cx: x(a), cy: y(b), r: 4, class: quiet && "quiet" },
              svg("title", {}, `${name}, ${place(a)}: ${exact(b)}`),
            );
          }),
        ),
      ),
    );
  }
}
