"""The review of a recording: what a teacher would say of the human's playing, and what to practise."""
