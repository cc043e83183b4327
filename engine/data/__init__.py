"""Tables, samples and formulas."""
