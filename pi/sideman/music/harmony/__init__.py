"""Chords, keys, and what each chord means in its place."""
