"""The packages of the extra `train`, which are imported only by the part that needs one."""

from importlib.util import find_spec

from glee_mcp.errors import missing_extra


def require_extra(needed_for: str, *modules: str) -> None:
    if not all(find_spec(module) for module in modules):
        raise missing_extra("train", needed_for)
