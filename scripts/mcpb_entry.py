"""What a host runs from the .mcpb bundle, where it is named server.py."""

import os

from glee_mcp.cli import main

if __name__ == "__main__":
    # A host that ignores the manifest's defaults passes an unset option as its placeholder, which is no key.
    for name, value in list(os.environ.items()):
        if value.startswith("${user_config."):
            del os.environ[name]
    main()
