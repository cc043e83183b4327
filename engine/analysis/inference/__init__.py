"""What one fitted model knows: its terms, their covariance, and its predictions with their intervals."""
