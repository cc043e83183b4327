"""Find the formula: symbolic regression, guided by score tests and judged by description length."""
