from collections import namedtuple
from dataclasses import replace

import pytest

from graph_agent.models.chat import Chat
from graph_agent.models.parsing import strip_thinking
from graph_agent.models.responses import Reply
from graph_agent.models.usage import Usage
from graph_agent.training import registry

Call = namedtuple("Call", "model system user")


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "_registered", {})
    monkeypatch.syspath_prepend(".")  # restores the path that a config's plugins extend


@pytest.fixture
def model(monkeypatch):
    """Put a function of (model, system, user) in the provider's place. It returns the list of the calls made."""

    def install(script):
        calls = []

        def ask_sync(self, system, user, schema=None):
            calls.append(Call(self.spec.model, system, user))
            cost = None if self.spec.input_price is None else 0.01
            said, usage = script(self.spec.model, system, user), Usage(1, 100, 20, cost)
            return replace(said, usage=usage) if isinstance(said, Reply) else Reply(strip_thinking(said), usage)

        monkeypatch.setattr(Chat, "ask_sync", ask_sync)
        return calls

    return install
