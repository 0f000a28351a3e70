// Two agents of the journal side by side: their ratings, and their results in each family and role.

const withMargin = (share, margin) => [
  percentile(share),
  margin != null && h("span", { class: "soft" }, ` ±${(margin * 100).toFixed(margin < 0.01 ? 1 : 0)}`),
];
const roundedMoney = (amount) => money(amount && +amount.toPrecision(4));

/** How far the first mean percentile is above the second. It is coloured only where chance cannot explain it. */
function percentileGap(result) {
  if (!result?.gap) return NONE;
  const { difference: gap, margin, clear } = result.gap;
  const verdict = margin == null ? "too few games" : clear ? (gap > 0 ? "better" : "worse") : "could be chance";
  return [
    h("b", { class: clear && (gap > 0 ? "good" : "bad") }, gap < 0 ? "−" : "+", withMargin(Math.abs(gap), margin)),
    h("p", { class: "soft" }, verdict),
  ];
}

/** The tables for two overviews, whose agents are called `names`. */
function comparison(both, names) {
  const distinct = (part, keyOf) => [
    ...new Map(both.flatMap((each) => each[part]).map((row) => [keyOf(row), row])).values(),
  ];
  const seatKey = (row) => `${row.family} ${row.player}`;
  const resultOf = (data, seat) => data.results.find((row) => seatKey(row) === seatKey(seat));
  const result = (data) => (seat) => {
    const row = resultOf(data, seat);
    return row
      ? [
          withMargin(row.mean_percentile, row.margin),
          h(
            "p",
            { class: "soft" },
            plural(row.games, "game"),
            h("span", { class: "wide" }, `, mean ${roundedMoney(row.mean_payoff)}`),
          ),
        ]
      : NONE;
  };
  const rating = (data) => (row) =>
    count(data.families.find(({ family }) => family === row.family)?.ratings.at(-1)?.[2]);
  const agents = (cell) => both.map((data, at) => [untrusted(names[at]), cell(data), "number"]);
  const results = [
    ["Mean percentile", (seat) => [familyName(seat.family), ` as ${seat.role}`]],
    ...agents(result),
    ["Difference", (seat) => percentileGap(resultOf(both[0], seat)), "number"],
  ];
  const ratings = [["Leaderboard rating", (row) => familyName(row.family)], ...agents(rating)];
  const seats = distinct("results", seatKey).sort((a, b) => seatKey(a).localeCompare(seatKey(b)));
  return [
    table("Results side by side", results, seats, seatKey, "Neither has finished a game."),
    seats.length > 0 &&
      table(
        "Ratings side by side",
        ratings,
        sorted(
          distinct("families", (row) => row.family),
          "family",
        ),
        (row) => row.family,
      ),
  ];
}
