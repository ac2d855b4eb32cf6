"""Trains a soloist: presses, breeding and teaching."""
