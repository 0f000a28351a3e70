"""The arena over HTTP: its routes, who may call them, and what a request may hold."""
