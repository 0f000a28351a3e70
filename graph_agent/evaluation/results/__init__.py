"""Reading finished games, and showing them: as a summary, as tables, as a page and as CSV."""
