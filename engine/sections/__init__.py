"""Results in words and tables, as plain values that any surface can show."""
