"""What a served arena remembers of its host: the teacher's key, and the address in people's links."""

import sqlite3
from dataclasses import dataclass
from typing import Literal

NoteName = Literal["teacher_key", "url"]


@dataclass
class NoteTable:
    db: sqlite3.Connection

    def get(self, name: NoteName) -> str | None:
        row = self.db.execute("SELECT value FROM notes WHERE name = ?", (name,)).fetchone()
        return row["value"] if row else None

    def set(self, name: NoteName, value: str) -> None:
        self.db.execute("INSERT OR REPLACE INTO notes VALUES (?, ?)", (name, value))
