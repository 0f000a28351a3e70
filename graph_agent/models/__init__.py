"""Asking a language model: providers, keys, retries and prices. It imports without the `langchain` extra."""

from graph_agent.models.chat import Chat
from graph_agent.models.replies import Reply
from graph_agent.models.spec import PROVIDERS, ModelSpec

__all__ = ["PROVIDERS", "Chat", "ModelSpec", "Reply"]
