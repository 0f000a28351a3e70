"""The pages: the board, the dashboard and the served arena's. They share one set of parts and need no build step."""
