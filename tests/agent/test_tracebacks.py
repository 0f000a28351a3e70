"""The place that an exception's cause names."""

import json

import pytest

from graph_agent.plumbing.tracebacks import cause_of


def test_an_error_inside_a_library_names_the_users_line():
    with pytest.raises(ValueError, match="Expecting value") as raised:
        json.loads("no move")
    assert cause_of(raised.value).endswith(f"(test_tracebacks.py, line {raised.tb.tb_lineno})")


def test_with_no_line_of_the_users_the_library_is_named():
    with pytest.raises(ValueError, match="Expecting value") as raised:
        json.loads("no move")
    assert "(json/decoder.py, line" in cause_of(raised.value.with_traceback(raised.tb.tb_next))
