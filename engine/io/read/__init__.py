"""Tables of typed columns, and reading them from files."""
