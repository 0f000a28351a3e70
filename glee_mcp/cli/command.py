"""What every command of ours does otherwise than typer's."""

from collections import Counter, defaultdict
from typing import Any

from typer.core import TyperCommand, TyperOption

from glee_mcp.errors import UsageError


class Command(TyperCommand):
    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        """Refuse an option that is given twice, of which typer would drop the first in silence."""
        *_, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if not isinstance(option, TyperOption) or option.multiple or (option.is_flag and not option.secondary_opts):
                continue
            if times > 1:
                raise UsageError(
                    f"{option.opts[0]} is given {times} times, and has one value for the whole command. Give it once."
                )
        return super().parse_args(ctx, args)

    def format_options(self, ctx: Any, formatter: Any) -> None:
        """In their groups, which typer shows only in its boxed help."""
        groups = defaultdict(list)
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                title = (parameter.rich_help_panel or "Options") if isinstance(parameter, TyperOption) else "Arguments"
                groups[title].append(record)
        for title in sorted(groups, key=lambda title: title == "Options"):
            with formatter.section(title):
                formatter.write_dl(groups[title])
