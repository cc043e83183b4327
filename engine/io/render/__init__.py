"""One renderer for each surface. Each turns any section into that surface, and knows none by name."""
