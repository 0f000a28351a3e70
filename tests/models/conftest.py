from importlib.util import find_spec

import pytest


@pytest.fixture
def provider_settings(request, monkeypatch, home):
    monkeypatch.setenv("AWS_REGION", "us-east-1")
    provider = request.node.callspec.params.get("provider") if hasattr(request.node, "callspec") else None
    if provider == "gemini" and not find_spec("langchain_google_genai"):
        pytest.skip("needs the extra gemini")
