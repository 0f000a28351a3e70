"""What the store's parts share."""

import sqlite3
from typing import Any


class Table:
    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def _value(self, query: str, *values: object) -> Any:
        """The first column of the first row, or None if there is no row."""
        row = self.db.execute(query, values).fetchone()
        return row[0] if row else None

    def _column(self, query: str, *values: object) -> list[Any]:
        return [row[0] for row in self.db.execute(query, values)]
