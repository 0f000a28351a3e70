// Tables that sort by their headings, and the links between a table's pages.

/** `rows` by the field that `order` names, falling after a "-". Rows without a value come last. */
function sorted(rows, order) {
  const [field, sign] = [order.replace(/^-/, ""), order.startsWith("-") ? -1 : 1];
  const compare = (a, b) => (typeof a === "string" ? a.localeCompare(b) : a - b);
  return [...rows].sort(({ [field]: a }, { [field]: b }) =>
    a == null || b == null ? (a == null) - (b == null) : sign * compare(a, b),
  );
}

/**
 * `columns` are [heading, cell of a row, classes, first order]. The class "number" aligns right, and "wide" is left out
 * on a phone ("narrow" shows only there). A column with an order, such as "-payoff", sorts by that field, and again in reverse.
 * `sort` has the `name` under which the address holds the order, the `usual` order, and what a new one `resets`.
 */
function table(label, columns, rows, keyOf, empty, sort) {
  if (!rows.length) return h("p", { class: "soft" }, empty);
  const order = sort && (urlState().get(sort.name) ?? sort.usual);
  const heading = ([words, , kind, first]) => {
    if (!first) return h("th", { scope: "col", class: kind }, words);
    const reverse = (each) => (each.startsWith("-") ? each.slice(1) : `-${each}`);
    const direction = [first, reverse(first)].includes(order) && (order.startsWith("-") ? "descending" : "ascending");
    const href = linkTo({ ...sort.resets, [sort.name]: direction ? reverse(order) : first });
    return h("th", { scope: "col", class: kind, "aria-sort": direction }, h("a", { href }, words));
  };
  const line = (row) =>
    h(
      "tr",
      { "data-key": keyOf(row) },
      columns.map(([, cell, kind]) => h("td", { class: kind }, cell(row))),
    );
  return h(
    "div",
    { class: "scroll", tabindex: 0, role: "group", "aria-label": label },
    h(
      "table",
      {},
      h("thead", {}, h("tr", {}, columns.map(heading))),
      h("tbody", {}, (order ? sorted(rows, order) : rows).map(line)),
    ),
  );
}

/** `words` name the first page and the next one, and the address holds the page under `name`. */
const pager = (next, words = ["Newest games", "Older games"], name = "before") =>
  h(
    "p",
    { class: "row" },
    urlState().has(name) && h("a", { href: linkTo({ [name]: null }), "data-key": "newest" }, words[0]),
    next != null && h("a", { href: linkTo({ [name]: next }), "data-key": "older" }, words[1]),
  );
