import sys

import pytest

from glee_mcp.cli import main
from tests.hosts.hosting import bare, over_http


@pytest.fixture
def glee_mcp(monkeypatch, capsys, tmp_path):
    """Runs the command in this process, for a user whose home is a scratch folder. Gives status, stdout and stderr."""
    for name in ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME", "APPDATA", "LOCALAPPDATA"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    monkeypatch.setattr("logging.basicConfig", lambda **_: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["glee-mcp", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return ended.value.code, *capsys.readouterr()

    return run


@pytest.fixture(scope="session")
def http_server(tmp_path_factory):
    with over_http(bare(GLEE_HOME=tmp_path_factory.mktemp("served"), GLEE_SEED=1)) as server:
        yield server
