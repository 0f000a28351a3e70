"""Teaching with the arena: class lists, exercises, marks and charts."""
