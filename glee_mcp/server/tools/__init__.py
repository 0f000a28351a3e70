"""The tools. Each is one function, whose docstring and signature are all that a host is told of it.

Every word there is paid for in every conversation, and a test holds the whole to 6,000 characters. A host wants the
list at once, so what only a call needs is imported in the call.
"""
