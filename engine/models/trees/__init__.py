"""Boosted trees, for steps and thresholds that smooth models round off."""
