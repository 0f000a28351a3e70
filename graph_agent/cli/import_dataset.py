"""`glee-agent import`."""

from typing import Annotated

import typer

SHOWN_SKIPPED = 5


def import_dataset(
    data: Annotated[
        str, typer.Argument(metavar="DATA", help="Your copy of the GLEE repository, its Data folder, or one in that.")
    ],
    out: Annotated[str, typer.Option(metavar="DIR", help="The new run folder.")],
) -> None:
    """Read the GLEE paper's dataset into a run folder, for report and replay."""
    from glee_mcp.games import counted
    from graph_agent.paper import importing
    from graph_agent.plumbing.progress import Progress
    from graph_agent.runs.files import SKIPPED

    with Progress() as news:
        read = importing.import_dataset(data, out, news)
    for folder, reason in read.skipped[:SHOWN_SKIPPED]:
        news.say(f"Skipped {folder}: {reason.rstrip('.')}.")
    families = ", ".join(f"{count:,} of {family}" for family, count in sorted(read.games.items()))
    print(f"Imported {counted(read.games.total(), 'game')} into {out}: {families}.")
    if read.skipped:
        print(f"Skipped {counted(len(read.skipped), 'game')}; {SKIPPED} there gives each reason.")
    if read.myopic:
        print(f"With a myopic buyer, and so unrated and shown only by `report --by is_myopic`: {read.myopic:,}.")
