"""Model servers on loopback: a scripted one for faults, and llama.cpp with a small real model."""

import json
import os
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import httpx

from graph_agent.policies.llm.agent import CHECK_GAME

PROMPT_TOKENS, COMPLETION_TOKENS = 100, 20
SILENCE = object()
"""A reply that never comes."""


@dataclass
class Http:
    """A reply with its own status and body, in place of a model's text."""

    status: int
    body: object = field(default_factory=lambda: {"error": {"message": "scripted failure"}})
    headers: dict = field(default_factory=dict)


class Request(dict):
    """A request's JSON body, with its `path`, its `headers` and its two texts."""

    path = ""
    headers = None

    @property
    def protocol(self):
        ends = {"/messages": "anthropic", "/api/chat": "ollama", ":generateContent": "gemini", "/converse": "bedrock"}
        return next((name for end, name in ends.items() if self.path.endswith(end)), "openai")

    @property
    def has_schema(self):
        keys = {"response_format", "format", "responseJsonSchema", "outputConfig"}
        return bool(keys & {*self, *self.get("output_config", ()), *self.get("generationConfig", ())})

    @property
    def system(self):
        given = self.get("system") or self.get("systemInstruction", {}).get("parts")
        return _text(given or next((m["content"] for m in self.get("messages", ()) if m["role"] == "system"), ""))

    @property
    def user(self):
        return _text(self["contents"][-1]["parts"] if "contents" in self else self["messages"][-1]["content"])

    @property
    def is_probe(self):
        """Whether this is the request with which a model is checked before a run."""
        return '{"ready": true}' in self.user or f"${CHECK_GAME['money_to_divide']:,}" in self.user


def _text(content):
    return content if isinstance(content, str) else "".join(block["text"] for block in content)


@dataclass
class Served:
    base_url: str
    requests: list = field(default_factory=list)


def completion(request, text, finish_reason="stop", **usage):
    """The body of a reply, in the protocol that the request's path belongs to.

    `finish_reason` is in that protocol's words, but "stop" serves for all.
    """
    stop_reason = "end_turn" if finish_reason == "stop" else finish_reason
    if request.protocol == "gemini":
        content = {"role": "model", "parts": [{"text": text}]}
        counts = {"promptTokenCount": PROMPT_TOKENS, "candidatesTokenCount": COMPLETION_TOKENS}
        return {
            "candidates": [{"content": content, "finishReason": finish_reason.upper()}],
            "modelVersion": request.path.rpartition("/")[2].partition(":")[0],
            "usageMetadata": {**counts, "totalTokenCount": PROMPT_TOKENS + COMPLETION_TOKENS, **usage},
        }
    if request.protocol == "bedrock":
        counts = {"inputTokens": PROMPT_TOKENS, "outputTokens": COMPLETION_TOKENS}
        return {
            "output": {"message": {"role": "assistant", "content": [{"text": text}]}},
            "stopReason": stop_reason,
            "usage": {**counts, "totalTokens": PROMPT_TOKENS + COMPLETION_TOKENS, **usage},
            "metrics": {"latencyMs": 1},
        }
    if request.protocol == "anthropic":
        return {
            "id": "msg_1",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": [{"type": "text", "text": text}],
            "stop_reason": stop_reason,
            "usage": {"input_tokens": PROMPT_TOKENS, "output_tokens": COMPLETION_TOKENS, **usage},
        }
    message = {"role": "assistant", "content": text}
    if request.protocol == "ollama":
        counts = {"prompt_eval_count": PROMPT_TOKENS, "eval_count": COMPLETION_TOKENS, **usage}
        return {"model": request["model"], "message": message, "done": True, "done_reason": finish_reason, **counts}
    counts = {"prompt_tokens": PROMPT_TOKENS, "completion_tokens": COMPLETION_TOKENS}
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 0,
        "model": request["model"],
        "choices": [{"index": 0, "message": message, "finish_reason": finish_reason}],
        "usage": {**counts, "total_tokens": PROMPT_TOKENS + COMPLETION_TOKENS, **usage},
    }


@contextmanager
def scripted_model(reply):
    """Serve `reply(request)`: the model's text, a dict to send as its text, an `Http` or `SILENCE`.

    It speaks each provider's protocol, by the path that it is asked on.
    """
    closing = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            request = Request(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            request.path, request.headers = self.path, self.headers
            served.requests.append(request)
            answer = reply(request)
            if answer is SILENCE:
                closing.wait()
                return
            if not isinstance(answer, Http):
                answer = Http(200, completion(request, answer if isinstance(answer, str) else json.dumps(answer)))
            plain = isinstance(answer.body, str)
            body = (answer.body if plain else json.dumps(answer.body)).encode()
            headers = {"Content-Type": "text/html" if plain else "application/json", "Content-Length": len(body)}
            with suppress(ConnectionError):
                self.send_response(answer.status)
                for name, value in (headers | answer.headers).items():
                    self.send_header(name, str(value))
                self.end_headers()
                self.wfile.write(body)

        def log_message(self, *args):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 128

    with Server(("127.0.0.1", 0), Handler) as server:
        served = Served(f"http://127.0.0.1:{server.server_port}/v1")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield served
        finally:
            closing.set()
            server.shutdown()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def real_model():
    """Serve SmolLM2-135M-Instruct, as `.ci/model.sh` left it. It answers to any model name."""
    folder = Path(os.environ.get("MODEL_CACHE") or Path.home() / ".cache" / "glee-mcp-model")
    program, weights = folder / "llama" / "bin" / "llama-server", folder / "smollm2-135m-instruct.gguf"
    assert program.exists() and weights.exists(), f"There is no model in {folder}. Run .ci/model.sh first."
    port = free_port()
    # One thread: llama.cpp's threads wait for each other by spinning, which crawls on a shared machine.
    options = f"--host 127.0.0.1 --port {port} -c 8192 -np 2 -t 1 -n 256 --seed 1 --jinja --offline".split()
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen([program, "-m", weights, *options], stdout=log, stderr=log) as server,
    ):
        try:
            deadline = time.monotonic() + 120
            while not _is_healthy(port):
                if server.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise AssertionError(f"llama-server did not start:\n{log.read().decode(errors='replace')[-2000:]}")
                time.sleep(0.1)
            yield Served(f"http://127.0.0.1:{port}/v1")
        finally:
            server.kill()


def _is_healthy(port):
    try:
        return httpx.get(f"http://127.0.0.1:{port}/health", trust_env=False, verify=False).is_success
    except httpx.TransportError:
        return False
