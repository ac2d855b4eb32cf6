"""The user's folder: atomic saves, backup and restore."""
