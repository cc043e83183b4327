"""Files: reading tables, saving projects and exporting results."""
