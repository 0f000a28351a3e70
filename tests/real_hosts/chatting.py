"""A real host in a network that has only loopback, and the test as its model."""

import json
import os
import socket
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from queue import SimpleQueue

from tests.hosts.hosting import COMMAND, PATIENCE, output, program
from tests.real_hosts.apis import CLOSING_WORDS
from tests.real_hosts.hosts import HOSTS, PORT

HERE = Path(__file__).parent
PROGRAMS = HERE / "node_modules" / ".bin"
# With processes of its own too, whatever a host starts ends with it.
UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"]


class User:
    """Someone with a home folder, a host that is pointed at the scripted model, and our entry in it."""

    def __init__(self, name, home):
        self.host, self.home, self.folder = HOSTS[name], home, home / "project"
        assert (PROGRAMS / self.host.command[0]).exists(), "Run in tests/real_hosts: npm install --no-package-lock"
        path = os.pathsep.join([str(PROGRAMS), str(Path(program("node")).parent), os.defpath, "/usr/sbin"])
        self.env = {"HOME": str(home), "PATH": path, **self.host.env}
        self.folder.mkdir(parents=True)
        for file, text in self.host.files.items():
            (home / file).parent.mkdir(parents=True)
            (home / file).write_text(text, encoding="utf-8")
        output(*COMMAND, "install", name, env=self.env)

    @contextmanager
    def says(self, words):
        """Runs the host on these words. When the block ends, so does the model's reply, and the host must exit."""
        ours, theirs = socket.socketpair()
        command = [*UNSHARE, sys.executable, "-P", HERE / "isolated.py", theirs.fileno(), PORT, *self.host.command]
        log = self.home / "host.log"
        with ours, theirs, log.open("wb") as sink:
            streams = {"stdin": subprocess.DEVNULL, "stdout": sink, "stderr": sink, "pass_fds": [theirs.fileno()]}
            process = subprocess.Popen([*map(str, command), words], cwd=self.folder, env=self.env, **streams)
            theirs.close()
            try:
                listeners = socket.recv_fds(ours, 1, 1)[1]
                assert listeners, "These tests need unshare, ip and the right to make namespaces."
                with Model(self.host, listeners[0], process) as model:
                    yield model
                    model.replies.put(None)
                    assert process.wait(PATIENCE) == 0 and CLOSING_WORDS.encode() in log.read_bytes()
            finally:
                process.kill()
                process.wait()
                print(log.read_text(encoding="utf-8", errors="replace"))


class Model(ThreadingHTTPServer):
    """The host's model. Each of the test's calls is its reply to the host's latest request."""

    def __init__(self, host, listener, process):
        super().__init__(("127.0.0.1", PORT), Handler, bind_and_activate=False)
        self.socket.close()
        self.socket = socket.socket(fileno=listener)
        self.host, self.process = host, process
        self.arrivals, self.replies, self.requests = SimpleQueue(), SimpleQueue(), []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()
        threading.Thread(target=lambda: self.arrivals.put(self.process.wait()), daemon=True).start()
        self.await_request()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def await_request(self):
        request = self.arrivals.get(timeout=PATIENCE)
        assert isinstance(request, dict), f"The host ended with status {request}."
        self.requests.append(request)

    def send(self, call):
        """The result of a call, as the model is sent it."""
        self.replies.put(call)
        self.await_request()
        return self.host.api.results(self.requests[-1])[-1]

    def look_up(self, *tools):
        found = self.send(self.host.look_up(tools)) if self.host.look_up else ""
        return self.look_up(*tools) if "still connecting: glee" in found else found

    def call(self, tool, **arguments):
        text = self.send(self.host.call(tool, arguments))
        assert "{" in text, text
        result, _ = json.JSONDecoder().raw_decode(text, text.index("{"))
        assert not result.get("isError"), text
        return result.get("structuredContent", result)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model, body = self.server, self.rfile.read(int(self.headers["Content-Length"]))
        request, call = json.loads(body), None
        if b'"tools":' in body:  # the others are on the side, such as for the chat's title
            model.arrivals.put(request)
            call = model.replies.get()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in model.host.api.events(call, len(model.requests)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass
