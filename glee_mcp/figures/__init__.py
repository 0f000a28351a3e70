"""Every chart of the report and the pages, as an SVG that stands alone."""

from glee_mcp.figures.axis import Axis
from glee_mcp.figures.figure import HUES, Element, Key, as_svg
from glee_mcp.figures.intervals import Mark, Row, interval_figures
from glee_mcp.figures.plot import Plot

__all__ = ["HUES", "Axis", "Element", "Key", "Mark", "Plot", "Row", "as_svg", "interval_figures"]
