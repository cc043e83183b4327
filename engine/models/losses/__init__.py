"""What a fit minimises. Every loss is fitted by reweighted least squares, so every family has them all."""
