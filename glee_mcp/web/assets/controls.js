// The controls of one turn, built from the turn's menu. No family is named here: the server checks every move.

/** A typed amount, for the preview alone. The server gets the text, and reads or refuses it. */
function typed(text) {
  const plain = text.trim().replace(/^\$\s*/, "");
  return /^(\d{1,3}(,\d{3})+|\d+)?(\.\d*)?$/.test(plain) && /\d/.test(plain) ? Number(plain.replaceAll(",", "")) : null;
}

const tidy = (number) => String(+number.toPrecision(12));

class MoveControls {
  /** `play(move, allowLoss)` sends a move, and throws if it is refused. No form is used: a sandbox may forbid it. */
  constructor(menu, play) {
    Object.assign(this, { menu, play });
    this.fields = menu.amounts.map((amount, at) =>
      h("input", {
        type: "text",
        inputmode: "decimal",
        autocomplete: "off",
        name: amount.name,
        placeholder: amount.maximum == null ? "0 or more" : `0 to ${count(amount.maximum)}`,
        oninput: () => this.changed(at),
        onkeydown: ({ key }) => key === "Enter" && this.enter(amount),
      }),
    );
    const [first] = menu.amounts;
    this.slider =
      first?.maximum != null &&
      h("input", {
        type: "range",
        min: 0,
        max: first.maximum,
        step: first.maximum / 100,
        "aria-label": `${first.label}, slider`,
        oninput: () => this.set(0, this.slider.valueAsNumber),
      });
    this.message = menu.message !== "off" && h("textarea", { rows: 1, name: "message", maxlength: menu.message_limit });
    this.preview = h("p", { "aria-live": "polite" });
    this.loss = h("input", { type: "checkbox", name: "allow_loss" });
    this.lossRow = h("label", { class: "row" }, this.loss, "Allow a deal at a loss");
    this.problem = h("p", { class: "problem", role: "alert" });
    const decisions = menu.decisions.length ? menu.decisions : [{ label: "Send" }];
    this.buttons = decisions.map((decision, at) =>
      h(
        "button",
        { class: at === 0 && !(decision.pays < 0) && "primary", onclick: () => this.send(decision.value) },
        decision.label,
      ),
    );
    const hint = ({ only_with: decision, optional }) =>
      decision ? ` (with ${decisions.find(({ value }) => value === decision).label})` : optional && " (optional)";
    const labelled = menu.amounts.map((amount, at) =>
      h("label", {}, h("span", {}, amount.label, hint(amount)), this.fields[at]),
    );
    this.node = h(
      "div",
      { class: "stack", role: "group", "aria-label": "Your move", tabindex: -1 },
      first && h("div", { class: "row amounts" }, labelled[0], this.slider, labelled.slice(1)),
      this.preview,
      this.message && h("label", {}, menu.message === "required" ? "Message" : "Message (optional)", this.message),
      this.problem,
      h("div", { class: "row" }, this.buttons, this.lossRow),
    );
    if (menu.total != null) this.set(0, menu.total / 2);
    else this.changed(0);
  }

  set(at, number) {
    this.fields[at].value = tidy(number);
    this.changed(at);
  }

  changed(at) {
    const { total, payoff, decisions } = this.menu;
    const number = (index) => typed(this.fields[index]?.value ?? "");
    if (total != null)
      this.fields[1 - at].value = number(at) != null && number(at) <= total ? tidy(total - number(at)) : "";
    if (this.slider && number(0) != null) this.slider.value = number(0);
    const pays = payoff && number(0) != null ? payoff.at_zero + payoff.slope * number(0) : null;
    update(
      this.preview,
      pays != null && [`${payoff.words} `, h("b", { class: pays < 0 ? "bad" : "good" }, money(pays)), "."],
    );
    this.lossRow.hidden = !(pays < 0 || decisions.some((decision) => decision.pays < 0));
  }

  /** Enter sends the move that the amount belongs to, and never guesses among decisions. */
  enter(amount) {
    if (amount.only_with || !this.menu.decisions.length) this.send(amount.only_with ?? undefined);
  }

  async send(decision) {
    if (this.sending) return;
    const move = decision ? { decision } : {};
    for (const [at, amount] of this.menu.amounts.entries()) {
      if (amount.only_with && amount.only_with !== decision) continue;
      const text = this.fields[at].value.trim();
      if (text) move[amount.name] = typed(text) ?? text;
      else if (!amount.optional && this.fields.every((field) => !field.value.trim())) {
        update(this.problem, `Fill in "${amount.label}" first.`);
        return this.fields[at].focus();
      }
    }
    if (this.message && (this.message.value || this.menu.message === "required")) move.message = this.message.value;
    this.busy(true);
    try {
      await this.play(move, this.loss.checked && !this.lossRow.hidden);
    } catch (error) {
      update(this.problem, error.message);
    }
    this.busy(false);
  }

  busy(sending) {
    this.sending = sending;
    if (sending) update(this.problem);
    // A disabled button would lose the keyboard's focus.
    for (const button of this.buttons) button.setAttribute("aria-disabled", sending);
  }
}
