"""Which rows fit, validate and test. Splits are row indices and know no models."""
