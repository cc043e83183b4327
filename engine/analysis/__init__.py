"""What can be read from a project: its sweep, verdict, explanations and assessment."""
