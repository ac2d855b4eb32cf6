"""The performer's work when there is a tune: its choruses, its players and its tempo."""
