"""Controls, messages and the theme, shared by every page."""
