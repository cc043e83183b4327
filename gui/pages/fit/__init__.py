"""The side panels. They edit the Document and redraw from it, and never call each other."""
