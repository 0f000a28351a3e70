from collections import namedtuple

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

        def ask_provider(self, question):
            call = self._begin_call(question, None)
            calls.append(Call(self.spec.model, question.system, question.user))
            said = script(self.spec.model, question.system, question.user)
            question.usage = Usage(1, 100, 20, None if self.spec.input_price is None else 0.01)
            call["usage"] = question.usage.totals()
            return said if isinstance(said, Reply) else Reply(strip_thinking(said), Usage())

        monkeypatch.setattr(Chat, "_connect", lambda self: None)
        monkeypatch.setattr(Chat, "_ask_provider", ask_provider)
        return calls

    return install
