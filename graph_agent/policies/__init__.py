"""Who chooses the moves (the advisor, a user's code or a language model), and the runner that asks them."""
