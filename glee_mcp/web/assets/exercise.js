// An exercise's results on the arena's page: for each family, the offers as dots beside what theory predicts.

class Exercise {
  constructor() {
    this.choice = new UrlSelect("exercise", "Exercise", ["family", "skip"]);
    this.pictures = h("div", { class: "stack" });
    this.serving = h("span", { class: "tag" });
    this.node = card("Exercise", [this.serving, this.choice.node], this.pictures);
    this.node.hidden = true;
  }

  /** `exercise` is null on an arena that has none. */
  show(exercise) {
    this.node.hidden = !exercise;
    if (!exercise) return;
    this.choice.show(exercise.labels.map((label) => [label, label]), exercise.label);
    update(this.serving, exercise.label === exercise.served ? "Being served" : "Not being served");
    const family = urlState().get("family");
    const shown = (exercise.pictures ?? []).filter((picture) => !family || picture.family === family);
    const secret = "This exercise's picture would tell a hidden value, so it opens only from the teacher's page.";
    const nothing = h("p", { class: "soft" }, exercise.pictures ? "No such game of this exercise has ended yet." : secret);
    update(this.pictures, shown.length ? shown.map(pictured) : nothing);
  }
}

const pictured = ({ family, figure, theory }) =>
  h("div", { class: "pair", "data-key": family }, savable(figure), h("p", {}, h("b", {}, "Theory: "), theory));
