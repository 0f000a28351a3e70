"""Asking a language model: providers, keys, retries and prices. It imports without the `langchain` extra."""
