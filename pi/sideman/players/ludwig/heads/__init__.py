"""Heads for a tune: melodies in bars, on its changes."""
