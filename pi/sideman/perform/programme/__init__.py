"""What is settled before a performance starts: its programme and its devices."""
