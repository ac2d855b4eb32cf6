"""What users take away: sound, pictures and scores."""
