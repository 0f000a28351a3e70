"""One seat at a platform: its queues, turns, deadlines, results and journal."""
