"""The rules in plain words, for the `help` tool and a person's page."""

PLAIN_RULES = {
    "bargaining": """\
Alice and Bob split a pot of money. Alice proposes a split, and Bob accepts it, walks away, or rejects it and \
proposes his own. They take turns until one accepts. Waiting can cost you: each round, inflation takes a part of \
what your share is worth, at a rate that may differ between you, and the opponent's may be hidden. If someone walks \
away or the rounds run out, both get $0. A message binds nobody.""",
    "negotiation": """\
A seller and a buyer haggle over one product, which is worth a different amount to each. The seller names a price. \
Then you take turns: accept, walk away, or name another price. The seller gains what the price is above their own \
value, and the buyer what it is below theirs, so a bad price is a loss. The opponent's value may be hidden, and \
there may be no price that suits both. Waiting costs nothing. Without a deal both get $0. A message binds nobody.""",
    "persuasion": """\
Each round a seller offers a buyer one unit at a fixed price. Chance makes each unit high or low quality, and only \
the seller sees which. The seller recommends it or not, and may lie. The buyer buys or passes, and learns the \
quality only by buying. Every sale pays the seller the price. The buyer gets what the unit is worth less the price, \
which for low quality is usually a loss. A pass pays both $0. The rounds add up, so the buyer's trust is worth \
money.""",
    "ultimatum": """\
Two players split $100, taking turns to offer until one accepts or the rounds run out. Each has a secret amount, \
from $0 to $100, that they need to break even. A deal pays your share less that amount, so a smaller share is a \
loss, and there may be no split that suits both. Waiting costs nothing. Without a deal both get $0. A message binds \
nobody.""",
    "first-price-auction": """\
Two bidders want one item, which is worth a secret amount from $0 to $100 to each. You may talk first, and then each \
makes one secret bid, by the last round. The higher bid wins, and a tie is a coin flip. The winner pays their own \
bid, and gains what the item is worth to them less that bid. The loser pays nothing and gets $0. A message binds \
nobody.""",
}
"""Each family's rules for a person. `rules` has them for a program."""
