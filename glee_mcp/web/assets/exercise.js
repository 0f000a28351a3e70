// An exercise's results on the arena's page: for each family, the offers as dots beside what theory predicts.

class Exercise {
  constructor() {
    this.choice = new UrlSelect("exercise", "Exercise", []);
    this.pictures = h("div", { class: "stack" });
    this.aloneLink = h("a");
    this.node = card("Exercise", [this.aloneLink, this.choice.node], this.pictures);
    this.node.hidden = true;
  }

  /** `exercise` is null on an arena that has none. `isAlone` says that the page shows nothing else. */
  show(exercise, isAlone) {
    this.aloneLink.href = linkTo({ only: isAlone ? null : "picture" });
    update(this.aloneLink, isAlone ? "Show names and scores too" : "Show alone, with no names");
    this.node.hidden = !exercise;
    if (!exercise) return;
    this.choice.show(exercise.labels.map((label) => [label, label]), exercise.label);
    const family = urlState().get("family");
    const shown = exercise.pictures.filter((picture) => !family || picture.family === family);
    const nothing = h("p", { class: "soft" }, "No game of this exercise has ended yet.");
    update(this.pictures, shown.length ? shown.map(pictured) : nothing);
  }
}

const pictured = ({ family, figure, theory }) =>
  h("div", { class: "pair", "data-key": family }, savable(figure), h("p", {}, h("b", {}, "Theory: "), theory));
