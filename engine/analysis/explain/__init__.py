"""What drives a model's predictions."""
