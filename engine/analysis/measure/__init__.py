"""Questions of a curve: which shape, whether groups differ, and x from y."""
