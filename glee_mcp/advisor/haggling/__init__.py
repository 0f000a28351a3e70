"""The method for games of alternating offers, which bargaining and negotiation share.

`belief` weighs the kinds of opponent in `tables` by its moves, `plan` looks ahead over the remaining rounds for the
best expected rank, and `analysis` picks the move. Amounts are in a unit that the family picks: an `ask` or a `gain` is
what we would get, a `demand` is what the opponent asks for itself, and its `limit` is the least that it accepts.
"""
