"""The seal on the test rows: scoring them, counting looks, and keeping their values out of sight."""
