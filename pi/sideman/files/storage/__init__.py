"""The user's folder: atomic saves, undo, backup and restore."""
