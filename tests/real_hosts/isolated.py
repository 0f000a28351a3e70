"""The first process in a host's namespaces: `isolated.py SOCKET PORT COMMAND...`.

It hands the test a listening socket of this network, so that the test can be the model, and runs the command.
"""

import socket
import subprocess
import sys

test, port, *command = sys.argv[1:]
assert [name for _, name in socket.if_nameindex()] == ["lo"], "A host must have no network but loopback."
subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
with socket.socket(fileno=int(test)) as channel, socket.create_server(("127.0.0.1", int(port))) as listener:
    socket.send_fds(channel, [b"."], [listener.fileno()])
sys.exit(subprocess.call(command))
