"""A person at the arena: their seat, its routes, and the page on loopback."""
