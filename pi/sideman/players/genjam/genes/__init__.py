"""The chromosomes, their operators, and how they map to notes and back."""
