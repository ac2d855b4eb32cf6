"""Turns genes into jazz lines by searching with a model that is fitted to real solos."""
