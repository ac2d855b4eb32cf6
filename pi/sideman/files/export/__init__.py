"""What users take away: sound, pictures, scores and compositions."""
