import sys

import pytest


@pytest.fixture(autouse=True)
def own_imports(monkeypatch, tmp_path):
    """Loading a policy's file adds to the import path and the modules, which the next test must not inherit."""
    monkeypatch.setattr(sys, "path", sys.path.copy())
    before = set(sys.modules)
    yield
    for name in set(sys.modules) - before:
        if str(vars(sys.modules[name]).get("__file__")).startswith(str(tmp_path)):
            del sys.modules[name]
