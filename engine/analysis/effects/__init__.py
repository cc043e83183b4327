"""Whether an input matters once the others are allowed for."""
