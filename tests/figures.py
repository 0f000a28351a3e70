"""Reading a figure, as its markup or as its elements."""

from xml.etree import ElementTree

from glee_mcp.figures import as_svg


def parts_of(figure, tag):
    return ElementTree.fromstring(figure if isinstance(figure, str) else as_svg(figure)).findall(f".//{{*}}{tag}")


def words_of(figure):
    return " ".join(" ".join("".join(text.itertext()) for text in parts_of(figure, "text")).split())


def dots_of(figure):
    """What each dot of a plot says under the pointer."""
    return [title.text for title in parts_of(figure, "title")]
