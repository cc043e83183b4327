"""The application, its window and menus, and files coming in and going out."""
