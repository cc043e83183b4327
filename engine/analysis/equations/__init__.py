"""A fitted model as an equation that survives being pasted elsewhere."""
