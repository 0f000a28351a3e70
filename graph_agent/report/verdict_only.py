"""All that is told of a run with `--until-clear`, in the terminal and on its page."""

from html import escape

from graph_agent.analysis.types import EvalSummary
from graph_agent.models.usage import Usage
from graph_agent.report import phrases


def verdict_lines(summary: EvalSummary) -> list[str]:
    [pair], used = summary["comparisons"], Usage(**summary["usage"])
    lines = [f"The verdict: {pair['verdict']}."]
    if interval := pair["interval"]:
        lines.append(
            f"{pair['first']} less {pair['second']}: {phrases.points(pair)} points, after "
            f"{phrases.games(summary['until_clear']['games'])}. The 95% interval, {interval[0]:+.0f} to "
            f"{interval[1]:+.0f}, allows for the stopping."
        )
    lines += [phrases.stopped(summary)] if summary["stopped"] else []
    lines += [*phrases.no_move_warnings(summary), *(f"{each}." for each in phrases.forfeits(summary))]
    lines += [
        phrases.setting(summary),
        "These games were chosen for the verdict. For ratings, leave out --until-clear.",
    ]
    return lines + [f"Used {used}."] * bool(used.calls)


def verdict_page(summary: EvalSummary) -> str:
    first, *others = map(escape, verdict_lines(summary))
    head = '<!doctype html><html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">'
    return f"{head}<title>{first}</title><h1>{first}</h1>{''.join(f'<p>{line}</p>' for line in others)}</html>\n"
