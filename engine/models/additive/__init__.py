"""The additive family: a curve for each number, an effect for each level, and a few interactions."""
