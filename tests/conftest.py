"""Every test runs in an empty folder with a home of its own, and with none of the user's settings or keys."""

import os
import signal

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A shell starts a background job with Ctrl+C ignored, and every process of the tests would inherit that.
if signal.getsignal(signal.SIGINT) == signal.SIG_IGN:
    signal.signal(signal.SIGINT, signal.default_int_handler)
if hasattr(signal, "SIGHUP"):  # as they would inherit this from nohup
    signal.signal(signal.SIGHUP, signal.SIG_DFL)

USER_SETTINGS = ("GLEE_", "OPENAI_", "OPENROUTER_", "ANTHROPIC_", "OLLAMA_", "LANGSMITH_", "LANGCHAIN_")
USER_SETTINGS += ("GEMINI_", "GOOGLE_", "AZURE_", "AWS_")
# The first two change how a child process starts and buffers; the rest would change where its output goes.
USER_SWITCHES = ("PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED", "FORCE_COLOR", "TTY_COMPATIBLE")


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in list(os.environ):
        if name.startswith(USER_SETTINGS) or name in USER_SWITCHES:
            monkeypatch.delenv(name)
    monkeypatch.setenv("NO_PROXY", "127.0.0.1,localhost")
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    for name in ("AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "BOTO_CONFIG"):
        monkeypatch.setenv(name, str(tmp_path / "no-aws-file"))
    monkeypatch.setenv("GLEE_HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "home"
