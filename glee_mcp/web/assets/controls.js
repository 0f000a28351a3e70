// The controls of one turn, built from the form in controls.py. No family is named here: the server checks every move.

/** A new turn takes no click for this long. The second half of a double click would play a turn that nobody has seen. */
const ARMING_MS = 500;
const HALF_CENT = 0.005;

const gainWords = (pays) => `${pays <= -HALF_CENT ? "lose" : "gain"} ${money(Math.abs(pays))}`;

class MoveControls {
  /**
   * `play(move, allowLoss)` sends a move, and throws if it is refused. `tooEarly()` is told of a click that came before
   * the turn could be read. No form element is used: a sandbox may forbid it.
   */
  constructor(menu, play, tooEarly) {
    Object.assign(this, { menu, play, tooEarly, armedAt: performance.now() + ARMING_MS, buttons: [] });
    const [first] = menu.amounts;
    this.fields = menu.amounts.map((amount, at) =>
      h("input", {
        type: "text",
        inputmode: "decimal",
        autocomplete: "off",
        name: amount.name,
        placeholder: amount.is_share ? "$ or %" : "$",
        "aria-describedby": "preview",
        oninput: () => this.typedIn(at),
        onkeydown: (event) => event.key === "Enter" && !event.isComposing && this.sendTyped(),
      }),
    );
    this.slider =
      first?.maximum != null &&
      h("input", {
        type: "range",
        "aria-label": `${first.label}, in percent`,
        oninput: () => {
          this.fields[0].value = plainAmount((first.maximum * this.slider.valueAsNumber) / 100);
          this.typedIn(0);
        },
      });
    this.message =
      (first ? menu.message !== "off" : menu.message === "required") &&
      h("textarea", { rows: 1, name: "message", maxlength: menu.message_limit, oninput: () => this.refresh() });
    this.preview = h("p", { id: "preview", "aria-live": "polite" });
    this.loss = h("input", { type: "checkbox", name: "allow_loss", onchange: () => update(this.problem) });
    this.readings = h("div", { class: "choices", hidden: true });
    this.lossRow = h("label", { class: "row" }, this.loss, "Allow a deal at a loss");
    this.problem = h("p", { class: "problem", role: "alert" });
    this.node = h(
      "div",
      {
        class: "stack",
        role: "group",
        "aria-label": "Your move",
        tabindex: -1,
        onkeydown: (event) =>
          event.repeat && event.target.matches("button") && event.key === "Enter" && event.preventDefault(),
      },
      this.layOut(),
      this.lossRow,
      this.problem,
      this.readings,
    );
    this.refresh();
    this.setBusy(true);
    setTimeout(() => this.setBusy(Boolean(this.sending)), ARMING_MS);
  }

  /** The moves of one click come first. Under them are the fields, with the button that sends what is typed. */
  layOut() {
    const { decisions, phrases, amounts, send } = this.menu;
    this.counter = decisions.find(({ value }) => value === amounts[0]?.only_with);
    const ready = [
      ...decisions.filter((each) => each !== this.counter).map((each) => ({ ...each, move: { decision: each.value } })),
      ...phrases.map(([label, message]) => ({ label, message })),
    ];
    this.ready = ready.map((each) => ({
      ...each,
      node: this.button(each.label, each.value, () =>
        each.move ? this.send(each.move, each.pays) : this.sendMessage(each.message),
      ),
    }));
    const row = (...buttons) => h("div", { class: "choices" }, buttons);
    if (!amounts.length && !this.message) return row(this.ready.map((each) => each.node));
    this.sendLabel = this.counter?.label ?? send;
    this.sendButton = this.button("", this.counter?.value ?? "send", () => this.sendTyped());
    const mayOnlyTalk = amounts[0]?.optional && !this.counter && this.message;
    this.or = h("p", { class: "or soft" });
    const labelled = amounts.map((amount, at) => h("label", {}, amount.label, this.fields[at]));
    return [
      ready.length > 0 && [row(this.ready.map((each) => each.node)), this.or],
      amounts.length > 0 && [
        h("div", { class: "row amounts" }, labelled[0], this.slider, labelled.slice(1)),
        this.preview,
      ],
      this.message && h("label", {}, amounts.length ? "Message (optional)" : "Your message", this.message),
      row(this.sendButton, mayOnlyTalk && this.button("Only send the message", "talk", () => this.sendMessage())),
    ];
  }

  button(label, value, act) {
    const onclick = (event) => (event.timeStamp < this.armedAt ? this.tooEarly() : act());
    return this.buttons[this.buttons.push(h("button", { value, onclick }, label)) - 1];
  }

  /** Whether the person has begun a move that would be lost with this form. */
  get hasDraft() {
    return [...this.fields, this.message].some((field) => field && field.value.trim());
  }

  /** The first amount, which is the seat's own, as {amount, pays} or {problem}; neither while nothing is typed. */
  get offer() {
    const { amounts, total, payoff } = this.menu;
    const at = this.lastTyped ?? 0;
    const read = amounts.length ? readAmount(this.fields[at].value, amounts[at]) : {};
    if (read.amount == null) return read;
    const amount = at ? +(total - read.amount).toFixed(8) : read.amount;
    return { ...read, amount, pays: payoff && payoff.at_zero + payoff.slope * amount };
  }

  typedIn(at) {
    this.lastTyped = at;
    const [{ total, amounts }, { amount }] = [this.menu, this.offer];
    if (total != null) this.fields[1 - at].value = amount == null ? "" : plainAmount(at ? amount : total - amount);
    if (this.slider && amount != null) this.slider.value = (100 * amount) / amounts[0].maximum;
    this.refresh();
  }

  /** Show back what is typed, and make the button that sends it the main one. */
  refresh() {
    const { amount, pays, problem } = this.offer;
    const [before, after] = this.menu.payoff?.words.split("{gain}") ?? [];
    const losing = (pays) => pays <= -HALF_CENT;
    update(
      this.preview,
      problem,
      pays != null && [before, h("b", { class: losing(pays) ? "bad" : "good" }, gainWords(pays)), after],
    );
    update(this.problem);
    this.readings.hidden = true;
    this.offerLossBox(losing(pays) ? pays : null);
    const ownWords = this.hasDraft ? "every button now sends your own words" : "or write your own";
    if (this.or) update(this.or, this.counter ? "or make a counteroffer" : ownWords);
    for (const each of this.ready) each.node.classList.toggle("primary", each.pays > 0 && !this.hasDraft);
    this.sendButton?.classList.toggle("primary", this.hasDraft || !this.ready.length);
    if (this.sendButton)
      update(this.sendButton, this.sendLabel.replace("{amount}", amount == null ? "$…" : money(amount)));
  }

  /** Show the box for a move that pays this, or with null hide it. A tick holds for that one amount. */
  offerLossBox(pays) {
    if (pays !== this.lossOffered) this.loss.checked = false;
    [this.lossOffered, this.lossRow.hidden] = [pays, pays == null];
  }

  sendTyped() {
    if (!this.fields.length) return this.sendMessage();
    const [{ amounts }, { amount, pays, problem, orPercent }] = [this.menu, this.offer];
    if (amount == null)
      return this.refuse(problem ?? `Type an amount in "${amounts[0].label}" first.`, this.fields[this.lastTyped ?? 0]);
    if (orPercent != null) return this.askWhich(orPercent);
    const message = this.message && this.message.value.trim();
    const move = { ...(this.counter && { decision: this.counter.value }), [amounts[0].name]: amount };
    if (this.menu.total != null) move[amounts[1].name] = +(this.menu.total - amount).toFixed(8);
    return this.send({ ...move, ...(message && { message }) }, pays);
  }

  /** Offer both readings of the typed number. Choosing one only fills it in. */
  askWhich(percent) {
    const field = this.fields[this.lastTyped];
    const typed = field.value.trim();
    const choice = (label, meant) => {
      const onclick = () => {
        field.value = meant;
        this.typedIn(this.lastTyped);
        this.node.focus({ preventScroll: true });
      };
      return h("button", { onclick }, label);
    };
    const { maximum } = this.menu.amounts[0];
    const share = choice(`${percent}%, which is ${money((percent * maximum) / 100)}`, `${percent}%`);
    this.readings.replaceChildren(share, choice(`Only $${typed}`, `$${typed}`));
    this.readings.hidden = false;
    this.refuse(`Nothing was sent. What does ${typed} of the ${money(maximum)} mean?`);
  }

  /** Send what the person has written, or else `readyMade`. */
  sendMessage(readyMade) {
    const message = this.message.value.trim() || readyMade;
    return message ? this.send({ message }) : this.refuse("Write a message first.", this.message);
  }

  refuse(words, field) {
    update(this.problem, words);
    field?.focus({ preventScroll: true });
    (this.readings.hidden ? this.problem : this.readings).scrollIntoView({ block: "nearest" });
  }

  async send(move, pays) {
    if (this.sending) return;
    if (pays <= -HALF_CENT) {
      this.offerLossBox(pays);
      const advice = "If you mean it, tick the box and press again.";
      if (!this.loss.checked) return this.refuse(`That would lose you ${money(-pays)}. ${advice}`, this.loss);
    }
    this.sent = move;
    update(this.problem);
    this.setBusy((this.sending = true));
    try {
      // The form stays busy after a move that was played, until the next one takes its place.
      await this.play(move, pays != null && pays < HALF_CENT);
    } catch (error) {
      this.refuse(error.message);
      this.setBusy((this.sending = false));
    }
  }

  setBusy(busy) {
    // A disabled button would lose the keyboard's focus.
    for (const button of this.buttons) button.setAttribute("aria-disabled", busy);
  }
}
