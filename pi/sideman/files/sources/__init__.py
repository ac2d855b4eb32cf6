"""What users give Sideman to hear or learn from: sound, solos, feedback and inspirations."""
