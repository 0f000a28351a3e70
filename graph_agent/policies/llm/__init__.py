"""A language model as a policy: alone (`llm:`), or choosing among the advisor's moves (`hybrid:`)."""
