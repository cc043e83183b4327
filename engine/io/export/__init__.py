"""Results as files for other programs. While the test rows are sealed, no export holds their values or errors."""
