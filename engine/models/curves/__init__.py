"""Curves that are not linear in their parameters: named shapes, and any typed formula."""
