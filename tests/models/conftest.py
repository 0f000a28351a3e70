import pytest


@pytest.fixture
def provider_settings(monkeypatch, home):
    monkeypatch.setenv("AWS_REGION", "us-east-1")
