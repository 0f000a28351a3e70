"""Looking back for a person: the review of one finished game, and their progress over many."""
