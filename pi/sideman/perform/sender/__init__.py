"""The sender's real-time process: MIDI ports, the synth's queue, pedals and arms."""
