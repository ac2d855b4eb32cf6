"""Describes, plans for, talks to and simulates the xylophone robot."""
