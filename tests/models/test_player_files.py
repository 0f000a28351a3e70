import json
import re
import sys
from pathlib import Path

import pytest

from glee_mcp.errors import UsageError
from graph_agent import prompts
from graph_agent.models.usage import Spending
from graph_agent.policies.base import ModelOptions
from graph_agent.policies.llm.system_prompts import prompt_for
from graph_agent.policies.loading import load_policy

EXAMPLES = Path(__file__).parents[2] / "examples"
VERSION_1 = '''
version = 1
agent_id = "Zoë"
provider = "anthropic"
model = "claude-haiku-4-5"
temperature = 1
hybrid = true
system_prompt = "SYSTEM_PROMPT_FAIR"

[system_prompts]
bargaining = "Ask for 60%."
persuasion.seller = """
Be honest."""
negotiation = { buyer = "words/buyer.txt" }
'''


def load(text, encoding="utf-8", **options):
    Path("p.toml").write_bytes(text.encode(encoding))
    return load_policy("p.toml", ModelOptions(**options))


def prompt(agent, family, player="player_1"):
    return prompt_for({"game_family": family, "your_player": player}, agent.system_prompt, agent.system_prompts)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_version_1_file_holds_a_prompt_for_each_family_and_role(encoding):
    Path("players/words").mkdir(parents=True)
    Path("players/words/buyer.txt").write_bytes("Pay few €.\r\n".encode(encoding))
    Path("players/p.toml").write_bytes(VERSION_1.replace("\n", "\r\n").encode(encoding))
    agent = load_policy("players/p.toml")
    assert (agent.name, agent.provider, agent.temperature, agent.hybrid) == ("Zoë", "anthropic", 1, True)
    assert prompt(agent, "bargaining", "player_2") == "Ask for 60%."
    assert prompt(agent, "persuasion") == "Be honest."
    assert prompt(agent, "negotiation", "player_2") == "Pay few €."
    assert prompt(agent, "negotiation") == prompts.SYSTEM_PROMPT_FAIR


def test_options_override_the_file():
    text = 'temperature = 1\nsystem_prompts.bargaining = "Ask for 60%."'
    agent = load(text, temperature=0, base_url="http://127.0.0.1:1/v1", system_prompt="unfair")
    assert (agent.name, agent.temperature, agent.base_url) == ("p", 0, "http://127.0.0.1:1/v1")
    assert prompt(agent, "bargaining") == prompts.SYSTEM_PROMPT_UNFAIR


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('model = "a"\nprovider = openai', "line 2"),
        ("temprature = 1", "Did you mean temperature?"),
        ('temperature = "0.4"', "temperature must be a number"),
        ("temperature = nan", "temperature must be a number from 0 to 2"),
        ("max_tokens = 1.5", "max_tokens must be a whole number"),
        ('hybrid = "no"', "hybrid must be true or false"),
        ('version = 2\nnew = "key"', "upgrade"),
        ('provider = "bard"', "no provider 'bard'"),
        ('base_url = "localhost:8080"', "base_url is not a plain http(s) address"),
        ("input_price = 1", "input_price and output_price go together"),
        ('api_key_env = "GLEE_API_KEY"', "api_key_env must be"),
        ('system_prompt = "unfiar"', "system_prompt 'unfiar' is no"),
        ('system_prompt = "../.env"', "system_prompt '../.env' is no"),
        ('system_prompt = "gone.txt"', "Cannot read gone.txt"),
        ('system_prompt = "my prompts/gone.txt"', "Cannot read my prompts"),
        ('[system_prompts]\nmodel = "a"', "system_prompts.model is no family"),
        ('system_prompts.bargaining.seller = "Be firm."', "system_prompts.bargaining.seller is no role"),
        ("system_prompts.bargaining = 1", "system_prompts.bargaining must hold text"),
        ('reasoning_effort = "hard"', "reasoning_effort must be one of"),
        ("reason_first = 1", "reason_first must be true or false"),
        ("request_fields.when = 2026-01-01", "request_fields must be a table of JSON values"),
        ("[request_fields]\ntop_p = 0.9\nhybrid = true", "Move it above [request_fields]"),
        (r'system_prompt = "my prompts\neutral.txt"', "looks like a path"),
        (r'{\rtf1\ansi model = "a"}', "is not plain text"),
        ("\n", "is empty"),
        ("# nothing", "sets nothing"),
        ("#" * 1_000_001, "larger than"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_named_with_its_key_or_line(text, words):
    with pytest.raises(UsageError, match=rf"p\.toml.*{re.escape(words)}"):
        load(text)


def test_a_name_holds_the_provider_and_the_whole_model_name():
    Path("mine.txt").write_text("Be {brief}.\n", encoding="utf-8")
    agent = load_policy("hybrid:openrouter/meta-llama/llama-3:free", ModelOptions(system_prompt="mine.txt"))
    assert (agent.provider, agent.model, agent.hybrid) == ("openrouter", "meta-llama/llama-3:free", True)
    assert prompt(agent, "bargaining") == "Be {brief}."
    with pytest.raises(UsageError, match="needs a provider and a model"):
        load_policy("llm:gpt-4o-mini")
    with pytest.raises(UsageError, match="no file and no built-in prompt"):
        load_policy("llm:openai/gpt-4o-mini", ModelOptions(system_prompt="Be firm. " * 100))


@pytest.mark.parametrize(
    ("url", "named"),
    [("https://example.com/glee.git", "https://example.com/glee.git"), ("file:///glee", "file://localhost/glee")],
)
async def test_without_a_checkout_the_extra_comes_from_the_installed_commit(monkeypatch, tmp_path, url, named):
    record = tmp_path / "site" / "glee_mcp-0.2.0.dist-info" / "direct_url.json"
    record.parent.mkdir(parents=True)
    record.write_text(json.dumps({"url": url, "vcs_info": {"vcs": "git", "commit_id": "abc"}}), encoding="utf-8")
    monkeypatch.syspath_prepend(tmp_path / "site")
    monkeypatch.setitem(sys.modules, "langchain_ollama", None)
    with pytest.raises(UsageError, match=re.escape(f'pip install "glee-mcp[langchain] @ git+{named}@abc"')):
        await load_policy("llm:ollama/qwen3").check(Spending())


async def test_without_the_extra_the_error_names_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "langchain_ollama", None)
    with pytest.raises(UsageError, match=re.escape('pip install ".[langchain]"')):
        await load_policy("llm:ollama/qwen3").check(Spending())


def test_the_example_players_load():
    names = [load_policy(str(path)).name for path in sorted(EXAMPLES.glob("players/*.toml"))]
    assert names == ["firm", "local-hybrid"]


def test_each_setting_of_thinking_and_of_the_request_tells_players_apart():
    lines = ["", 'reasoning_effort = "low"', "context_window = 9000", "reason_first = true"]
    lines += ["request_fields.top_p = 0.9", "request_fields.provider = { sort = 'price' }"]
    assert len({load(f'provider = "ollama"\n{line}').describe() for line in lines}) == len(lines)
