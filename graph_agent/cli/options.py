"""The options that `play` and `eval` share."""

from typing import Annotated

import typer

Families = Annotated[
    list[str] | None,
    typer.Option("--family", help="A family to play; repeatable. Default: the platform's three."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print one JSON object on stdout.")]
BaseUrl = Annotated[str | None, typer.Option(help="With a model: the address of its server.")]
Temperature = Annotated[float | None, typer.Option(min=0, help="With a model: its sampling temperature.")]
SystemPrompt = Annotated[str | None, typer.Option(help="With a model: a built-in prompt's name, or a file.")]
MaxCost = Annotated[float | None, typer.Option(min=0, help="With a model: stop after this many US dollars.")]
TokenBudget = Annotated[int | None, typer.Option(min=0, help="With a model: stop after this many tokens.")]
By = Annotated[
    list[str] | None,
    typer.Option("--by", metavar="KEY[,KEY]", help="Split every measure by game settings, role, opponent or family."),
]
