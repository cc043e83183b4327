"""What the user has chosen, as one frozen value, and every edit to it."""
