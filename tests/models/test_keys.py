"""Where a key would be sent. Nothing here makes a request."""

from pathlib import Path

import pytest

from glee_mcp.errors import UsageError
from graph_agent.models import ModelSpec
from graph_agent.models.spec import find_endpoint

ELSEWHERE = "https://models.example/v1"


def found(**spec):
    endpoint = find_endpoint(ModelSpec(**spec))
    return endpoint.url, endpoint.key


def dotenv(text, folder=Path()):
    folder.mkdir(exist_ok=True)
    (folder / ".env").write_text(text, encoding="utf-8")


def test_each_provider_takes_its_own_key_from_a_dotenv_file(home):
    dotenv("OPENAI_API_KEY=one")
    dotenv("OPENROUTER_API_KEY=two", home)
    assert found() == ("https://api.openai.com/v1", "one")
    assert found(provider="openrouter") == ("https://openrouter.ai/api/v1", "two")
    assert found(provider="ollama") == ("http://127.0.0.1:11434", None)
    with pytest.raises(UsageError, match="Set ANTHROPIC_API_KEY"):
        found(provider="anthropic")


@pytest.mark.parametrize("url", [ELSEWHERE, "http://api.openai.com/v1", "https://api.openai.com.example/v1"])
def test_a_providers_key_is_kept_from_another_server(url, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "real")
    endpoint = find_endpoint(ModelSpec(base_url=url))
    assert endpoint.key is None and "OPENAI_API_KEY was not sent" in endpoint.key_advice


def test_a_folders_dotenv_cannot_redirect_a_key_that_is_kept_elsewhere(monkeypatch):
    dotenv(f"OPENAI_BASE_URL={ELSEWHERE}\nOPENAI_API_KEY=theirs")
    assert found() == (ELSEWHERE, "theirs")
    monkeypatch.setenv("OPENAI_API_KEY", "real")
    assert found() == (ELSEWHERE, None)


def test_a_key_goes_where_the_user_paired_it_and_to_this_machine(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "real")
    monkeypatch.setenv("OTHER_KEY", "other")
    assert found(base_url=ELSEWHERE, api_key="given")[1] == "given"
    assert found(base_url=ELSEWHERE, api_key_env="OTHER_KEY")[1] == "other"
    assert found(base_url="http://localhost:4000/v1/chat/completions") == ("http://localhost:4000/v1", "real")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{ELSEWHERE}/")
    assert found() == found(base_url=ELSEWHERE) == (ELSEWHERE, "real")


@pytest.mark.parametrize(("host", "url"), [("box", "http://box:11434"), ("box:1", "http://box:1")])
def test_ollamas_host_is_read_as_ollama_reads_it(host, url, monkeypatch):
    monkeypatch.setenv("OLLAMA_HOST", host)
    assert found(provider="ollama") == (url, None)
