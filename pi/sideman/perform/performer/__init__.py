"""The performer's process, which makes every musical decision and records it."""
