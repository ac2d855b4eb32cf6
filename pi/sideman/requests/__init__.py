"""What users ask for, each from one table: a number with its settings, and commands."""
