"""The formats of `arena.db`. Each holds the statements that make it of the one before."""

# Running games have a table of their own, so that no turn gets slower as finished games pile up.
FORMAT_1 = (
    """CREATE TABLE agents (
        id INTEGER PRIMARY KEY, public_id TEXT NOT NULL, served INTEGER NOT NULL, name TEXT NOT NULL,
        key_hash BLOB UNIQUE, active INTEGER NOT NULL DEFAULT 1,
        timeouts_in_a_row INTEGER NOT NULL DEFAULT 0, cooldown_until REAL NOT NULL DEFAULT 0,
        UNIQUE (served, name))""",
    """CREATE TABLE queue (
        family TEXT NOT NULL, agent INTEGER NOT NULL, joined_at REAL NOT NULL, PRIMARY KEY (family, agent))""",
    """CREATE TABLE running (
        id TEXT NOT NULL UNIQUE, family TEXT NOT NULL, served INTEGER NOT NULL, agent_1 INTEGER, agent_2 INTEGER,
        started_at REAL NOT NULL, on_turn INTEGER, turn_started_at REAL NOT NULL, due_at REAL,
        attempts INTEGER NOT NULL, setup TEXT NOT NULL, state TEXT NOT NULL)""",
    "CREATE INDEX running_by_agent_1 ON running (agent_1)",
    "CREATE INDEX running_by_agent_2 ON running (agent_2)",
    "CREATE INDEX running_by_due ON running (due_at) WHERE due_at IS NOT NULL",
    """CREATE TABLE finished (
        number INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, family TEXT NOT NULL, served INTEGER NOT NULL,
        agent_1 INTEGER, agent_2 INTEGER, started_at REAL NOT NULL, finished_at REAL NOT NULL,
        field TEXT NOT NULL, setup TEXT NOT NULL, result TEXT NOT NULL, ranks TEXT NOT NULL, state BLOB NOT NULL)""",
    "CREATE INDEX finished_by_arena ON finished (served, number)",
    "CREATE INDEX finished_by_family ON finished (served, family, number)",
    """CREATE TABLE scores (
        agent INTEGER NOT NULL, family TEXT NOT NULL, games INTEGER NOT NULL, rating REAL NOT NULL,
        percentile_sum REAL NOT NULL, percentile_squares REAL NOT NULL, PRIMARY KEY (agent, family)) WITHOUT ROWID""",
    """CREATE TABLE percentiles (
        agent INTEGER NOT NULL, family TEXT NOT NULL, nth INTEGER NOT NULL, percentile REAL NOT NULL,
        PRIMARY KEY (agent, family, nth)) WITHOUT ROWID""",
)
# A game can now be undone, which the code of format 1 could not read.
FORMAT_2 = (
    """CREATE TABLE shortfalls (
        agent INTEGER NOT NULL, family TEXT NOT NULL, owed REAL NOT NULL, PRIMARY KEY (agent, family)) WITHOUT ROWID""",
)
# People play. `person_games` lists their games, so that an agent's game costs no further write.
FORMAT_3 = (
    "ALTER TABLE agents ADD COLUMN person INTEGER NOT NULL DEFAULT 0",
    "CREATE TABLE person_games (number INTEGER PRIMARY KEY, person INTEGER NOT NULL, game TEXT NOT NULL)",
    "CREATE INDEX person_games_by_person ON person_games (person, number)",
    """CREATE TABLE local_seats (
        agent INTEGER PRIMARY KEY, person INTEGER NOT NULL, key TEXT NOT NULL, port INTEGER NOT NULL DEFAULT 0)""",
)
# Anyone may list one agent's games, which must not read every game.
FORMAT_4 = (
    "CREATE INDEX finished_by_agent_1 ON finished (agent_1)",
    "CREATE INDEX finished_by_agent_2 ON finished (agent_2)",
    # Games can belong to an exercise.
    "CREATE TABLE exercises (label TEXT NOT NULL UNIQUE, families TEXT NOT NULL, settings TEXT NOT NULL)",
    "ALTER TABLE finished ADD COLUMN label TEXT",
    "CREATE INDEX finished_by_label ON finished (label, number) WHERE label IS NOT NULL",
)
MIGRATIONS = (FORMAT_1, FORMAT_2, FORMAT_3, FORMAT_4)
