"""The numerical kernels. They see matrices only."""
