"""What every figure has: a title, a legend, an axis below, a caption, and its colours.

A figure has one width, about that of a phone or of a paper's column, and is scaled from there. Its colours are
attributes, which any program reads. A page's dark theme overrides them by their classes.
"""

import html
import textwrap
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple

from glee_mcp.figures.axis import Axis
from glee_mcp.text import inert

Element = list[Any]
"""An SVG element as `[tag, attributes, *children]`. A page builds it from this JSON, and so never parses markup."""

WIDTH, MARGIN, TEXT_SIZE, LINE_HEIGHT = 400, 8, 12, 16
HUES = ("#2059c9", "#a84a00", "#08736a", "#8a3ec2", "#b8286b", "#756400")
_TONES = {"ink": "#171b22", "soft": "#566070", "rule": "#dfe3e9", "paper": "#ffffff"}
_LETTER_WIDTHS = dict.fromkeys(" .,:;'!()fijlrt", 0.32) | dict.fromkeys("mwMW%@", 0.95)

Colour = int | str
"""The number of a hue, or the name of a tone."""


class Key(NamedTuple):
    """An entry of a legend."""

    name: str
    colour: Colour
    shape: Literal["dot", "ring", "dashes", "number"] = "dot"


def element(tag: str, colour: Colour, *children: Element | str, **attributes: str | float | None) -> Element:
    if isinstance(colour, int):
        given: dict[str, object] = {"class": f"hue-{colour % len(HUES)}", "color": HUES[colour % len(HUES)]}
    else:
        given = {"class": colour, "color": _TONES[colour]}
    given["stroke" if tag in ("path", "polyline") else "fill"] = "currentColor"
    for name, value in attributes.items():
        if value is not None:
            given[name.replace("_", "-")] = round(value, 2) if isinstance(value, float) else value
    return [tag, given, *children]


def as_svg(part: Element | str) -> str:
    """The markup, for a file or for a page that has no script."""
    if isinstance(part, str):
        return html.escape(part, quote=False)
    tag, attributes, *children = part
    given = "".join(f' {name}="{html.escape(str(value))}"' for name, value in attributes.items())
    return f"<{tag}{given}>{''.join(map(as_svg, children))}</{tag}>"


def width_of(text: str, size: float = TEXT_SIZE) -> float:
    """An estimate for Helvetica, which errs on the wide side."""
    return size * sum(_LETTER_WIDTHS.get(c, 1 if c >= "\u2e80" else 0.74 if c.isupper() else 0.57) for c in text)


def wrapped(text: str, room: float = WIDTH - 2 * MARGIN, size: float = TEXT_SIZE) -> list[str]:
    text = inert(text)
    for letters in range(int(len(text) * room / (width_of(text, size) or 1)) + 1, 1, -1):
        lines = textwrap.wrap(text, letters)
        if all(width_of(line, size) <= room for line in lines):
            return lines
    return []


class Figure:
    """Is drawn from the top down, and `bottom` is how far it has come."""

    def __init__(self, title: str, legend: Sequence[Key] = ()) -> None:
        self._title = title
        self._parts: list[Element] = []
        self.bottom: float = MARGIN
        self.write(title, "ink", is_title=True)
        self.bottom += 4
        self._legend(legend)

    def add(self, tag: str, colour: Colour, *children: Element | str, **attributes: str | float | None) -> None:
        self._parts.append(element(tag, colour, *children, **attributes))

    def write(self, text: str, colour: Colour = "soft", left: float = MARGIN, *, is_title: bool = False) -> None:
        """A paragraph below what is there."""
        size, weight = (TEXT_SIZE + 2, "bold") if is_title else (None, None)
        lines = []
        for line in wrapped(text, WIDTH - MARGIN - left, size * 1.06 if size else TEXT_SIZE):
            self.bottom += LINE_HEIGHT + is_title
            lines.append(["tspan", {"x": left, "y": self.bottom - 4}, f"{line} "])
        if lines:
            self.add("text", colour, *lines, font_size=size, font_weight=weight)

    def symbol(self, key: Key, x: float, y: float) -> None:
        if key.shape == "dashes":
            self.add("path", key.colour, d=f"M{x - 7:.1f} {y}h14", stroke_width=2, stroke_dasharray="5 4")
        elif key.shape == "ring":
            self.add("circle", key.colour, cx=x, cy=y, r=4, fill="none", stroke="currentColor", stroke_width=1.5)
        elif key.shape == "number" and isinstance(key.colour, int):
            self.add("circle", key.colour, cx=x, cy=y, r=7)
            self.add("text", "paper", str(key.colour + 1), x=x, y=y + 3.5, font_size=10, text_anchor="middle")
        else:
            self.add("circle", key.colour, cx=x, cy=y, r=4.5)

    def scale(self, axis: Axis, left: float, right: float) -> None:
        """The horizontal axis below what is there, with as many of its numbers as fit."""
        self.add("path", "soft", d=f"M{left:.1f} {self.bottom}H{right:.1f}")
        labels = [axis.label(tick) for tick in axis.ticks]
        widest = max(map(width_of, labels), default=0)
        skip = 2 if (widest + 6) * (len(labels) - 1) > right - left else 1
        for tick, label in list(zip(axis.ticks, labels, strict=True))[::skip]:
            half = width_of(label) / 2
            x = min(max(axis.place(tick, left, right), half), WIDTH - half)
            self.add("text", "soft", label, x=x, y=self.bottom + LINE_HEIGHT, text_anchor="middle")
        self.bottom += 2 * LINE_HEIGHT + 6
        self.add("text", "ink", axis.name, x=(left + right) / 2, y=self.bottom - 6, text_anchor="middle")

    def finish(self, caption: str = "") -> Element:
        self.write(caption)
        height = round(self.bottom + MARGIN / 2)
        attributes = {
            "xmlns": "http://www.w3.org/2000/svg",
            "viewBox": f"0 0 {WIDTH} {height}",
            "width": WIDTH,
            "height": height,
            "font-family": "Helvetica, Arial, sans-serif",
            "font-size": TEXT_SIZE,
            "role": "graphics-document",
            "aria-label": inert(self._title),
        }
        return ["svg", attributes, element("rect", "paper", width=WIDTH, height=height), *self._parts]

    def _legend(self, keys: Sequence[Key]) -> None:
        left = WIDTH
        for key in keys:
            width = round(width_of(inert(key.name))) + 30
            if left + width > WIDTH:
                left = MARGIN
            else:
                self.bottom -= LINE_HEIGHT
            self.symbol(key, left + 7, self.bottom + LINE_HEIGHT / 2)
            self.write(key.name, "ink", left + 18)
            left += width
        self.bottom += 4
