"""A summary in, words, tables and a page out."""
