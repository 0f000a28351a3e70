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
# An exercise owns its joins and clocks, and some games are not public.
FORMAT_5 = (
    "ALTER TABLE queue RENAME TO old_queue",
    """CREATE TABLE queue (
        label TEXT NOT NULL, family TEXT NOT NULL, agent INTEGER NOT NULL, joined_at REAL NOT NULL,
        on_page INTEGER NOT NULL, PRIMARY KEY (label, family, agent))""",
    # A join did not say its exercise or its route, so only those that can have had neither are kept.
    """INSERT INTO queue SELECT '', family, agent, joined_at, 0 FROM old_queue JOIN agents ON id = agent
        WHERE NOT person AND NOT EXISTS (SELECT 1 FROM exercises)""",
    "DROP TABLE old_queue",
    "ALTER TABLE running ADD COLUMN label TEXT",
    "ALTER TABLE running ADD COLUMN paused INTEGER NOT NULL DEFAULT 0",
    "UPDATE running SET label = json_extract(setup, '$.label')",
    "CREATE INDEX running_paused ON running (label) WHERE paused",
    # Any exercise that fixed settings without complete information may have fixed a hidden value.
    *(
        f"""UPDATE {table} SET setup = json_set(setup, '$.secret', json('true')) WHERE label IN (SELECT label
            FROM exercises WHERE settings != '{{}}'
            AND json_extract(settings, '$.complete_information') IS NOT '[true]')"""
        for table in ("running", "finished")
    ),
    "ALTER TABLE finished ADD COLUMN private INTEGER NOT NULL DEFAULT 0",
    """UPDATE finished SET private = 1 WHERE json_extract(setup, '$.secret')
        OR EXISTS (SELECT 1 FROM agents WHERE served AND person AND agents.id IN (agent_1, agent_2))""",
    "DROP INDEX finished_by_family",
    "CREATE INDEX finished_public ON finished (served, private, number)",
    "CREATE INDEX finished_by_family ON finished (served, private, family, number)",
    "CREATE TABLE notes (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
)
MIGRATIONS = (FORMAT_1, FORMAT_2, FORMAT_3, FORMAT_4, FORMAT_5)
