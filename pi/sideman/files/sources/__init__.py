"""What users give Sideman to hear or learn from: sound, solos and feedback."""
