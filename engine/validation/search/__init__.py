"""The search for the best model: what it tries, how it chooses, and itself as a family that can be validated."""
