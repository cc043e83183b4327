"""What Foldlab decides for the user. Each setting that is left on auto becomes one that the user could have chosen."""
