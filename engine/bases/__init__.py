"""The features h(x) of each model family. Bases know no splits."""
