"""Steps, families and the recipes that join them. They know no folds."""
