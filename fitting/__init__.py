"""Programs that fit the shipped weights to the corpus. Each is run as `python -m fitting.NAME`."""
