"""The Start page: ways to bring in data."""
