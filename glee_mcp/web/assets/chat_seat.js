// In a game between the model and the person, a chat's board holds the person's seat. See server/tools/board.py.

/** A host whose tool calls read and play the person's seat wherever the model has the other, and wake the model. */
class PersonSeatHost extends McpAppHost {
  /** By game: the `token` that a move needs, and whether this board has shown the person a turn. */
  seats = new Map();
  /** Called if the host refuses a message. */
  onCannotWake = () => {};

  async callTool(name, args, meta) {
    const known = this.seats.get(args.game_id);
    if (name === "move" && known) {
      const { game_id, round, allow_loss, ...move } = args;
      return this.playInSeat({ game_id, round, allow_loss, move }, meta);
    }
    if (name === "board_game" && this.capabilities?.message && !this.cannotWake) args = { ...args, wakes: true };
    const result = await this.toolResult(name, args, meta);
    const reply = replyOf(result);
    if (!reply.link) return reply;
    const seat = result._meta?.["glee/seat"];
    if (!seat) throw new Error("This host does not pass on your seat. Play at the link.");
    const hadTurn = known?.hadTurn || seat.game.status === "your_turn";
    this.seats.set(reply.game_id, { token: seat.token, hadTurn });
    // A board in an old conversation, opened only to be read, must not speak.
    if (seat.wake && hadTurn) this.wake(reply);
    return seat.game;
  }

  /** A server that has restarted takes only its new token, which a read brings. */
  async playInSeat(args, meta) {
    const { token } = this.seats.get(args.game_id);
    try {
      return await this.callTool("board_move", { ...args, token }, meta);
    } catch (error) {
      if (!(error instanceof ToolRefused)) throw error;
      await this.callTool("board_game", { game_id: args.game_id });
      const renewed = this.seats.get(args.game_id).token;
      if (renewed === token) throw error;
      return this.callTool("board_move", { ...args, token: renewed }, meta);
    }
  }

  /** The message has nothing of the person's seat. The model reads their move, and any text, from the tool. */
  async wake({ game_id: id, status }) {
    const next = status === "finished" ? "It is over: read the result" : "It is your turn: read it";
    const text = `I have moved in our GLEE game ${id}. ${next} with game_state.`;
    const answer = await this.request("ui/message", { role: "user", content: [{ type: "text", text }] }).catch(
      () => null,
    );
    if (answer && !answer.isError) return;
    this.cannotWake = true;
    this.onCannotWake();
  }
}
