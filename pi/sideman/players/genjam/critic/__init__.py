"""Learns a mentor's taste from their presses, and judges bars by it."""
