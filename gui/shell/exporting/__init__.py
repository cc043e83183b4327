"""The Export and Copy Equation menus."""
