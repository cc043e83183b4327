"""Lessons: their steps, their file format, and the numbers that their captions quote."""
