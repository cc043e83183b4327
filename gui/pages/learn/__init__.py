"""The Learn page: the lessons."""
