"""Typed formulas: parsed against a short list of functions, never executed as code."""
