"""What a run of the graphs needs, and the ways to start one."""
