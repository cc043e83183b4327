"""The open project, its history, and work off the GUI thread."""
