"""Whether a model can be trusted: its residuals, influential rows, replicates, and other samples."""
