"""Where a key would be sent. Nothing here makes a request."""

from pathlib import Path

import pytest

from glee_mcp.errors import UsageError
from graph_agent.models.spec import ModelSpec, find_endpoint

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


def test_gemini_takes_either_of_googles_variables(monkeypatch):
    monkeypatch.setenv("GOOGLE_API_KEY", "real")
    assert found(provider="gemini") == ("https://generativelanguage.googleapis.com", "real")
    assert found(provider="gemini", base_url=ELSEWHERE)[1] is None


def test_azures_key_goes_only_to_the_resource_that_it_is_paired_with(monkeypatch):
    mine, theirs = "https://mine.openai.azure.com", "https://theirs.openai.azure.com"
    with pytest.raises(UsageError, match="Set AZURE_OPENAI_ENDPOINT"):
        found(provider="azure")
    dotenv(f"AZURE_OPENAI_ENDPOINT={theirs}")
    with pytest.raises(UsageError, match="Set AZURE_OPENAI_API_KEY"):
        found(provider="azure")
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", "real")
    assert found(provider="azure") == (theirs, None)
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", f"{mine}/openai/v1/")
    assert found(provider="azure") == (mine, "real")
    assert found(provider="azure", base_url=theirs) == (theirs, None)


def test_aws_credentials_sign_only_for_bedrock_itself(monkeypatch):
    for region in ("", "models.example/", "s3-us-west-2"):
        monkeypatch.setenv("AWS_REGION", region)
        with pytest.raises(UsageError, match="Set AWS_REGION"):
            found(provider="bedrock")
    monkeypatch.setenv("AWS_REGION", "eu-west-1")
    monkeypatch.setenv("AWS_PROFILE", "work")
    own = find_endpoint(ModelSpec("bedrock"))
    assert own.url == "https://bedrock-runtime.eu-west-1.amazonaws.com"
    assert own.aws_credentials == {"profile_name": "work"}
    dotenv(f"AWS_ENDPOINT_URL={ELSEWHERE}")
    assert find_endpoint(ModelSpec("bedrock")).aws_credentials is None
    monkeypatch.setenv("AWS_BEARER_TOKEN_BEDROCK", "real")
    assert found(provider="bedrock") == ("https://models.example", None)
