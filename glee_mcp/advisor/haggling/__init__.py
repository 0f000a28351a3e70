"""The method for games of alternating offers, which bargaining and negotiation share.

`belief` weighs the opponent's possible tempers by what it has done, `plan` looks ahead over the remaining rounds for
the best expected rank, and `turn` makes a move of that. Amounts are in a unit that the family picks: an `ask` or a
`gain` is what we would get, and a `demand` or a `limit` is what the opponent would.
"""
