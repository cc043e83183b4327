"""Short notes beside the answer: what was decided, what is wrong, and what would help. Some carry an action."""
