"""The settings that give the best y, how well the rows tell them, and the map of y around them."""
