"""What users keep: tunes, set lists, soloists, phrase sets, rigs and settings."""
