"""A forecast as numbers: each series, their total, its record, and what its inputs are worth."""
