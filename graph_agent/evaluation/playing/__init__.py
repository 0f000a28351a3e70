"""Playing the games of a plan: in this process, in the policies' own, or spread over jobs."""
