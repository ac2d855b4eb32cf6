"""How a file's name says what it holds."""

MIDI_ENDINGS = (".mid", ".midi", ".kar", ".rmi", ".smf")
SOUND_ENDINGS = (".wav", ".flac", ".ogg", ".oga", ".opus", ".aif", ".aiff", ".mp3", ".m4a")
MUSICXML_ENDINGS = (".musicxml", ".xml", ".mxl")
JFUGUE_ENDINGS = (".jfugue", ".jf")
PLOT_ENDINGS = (".png", ".svg", ".pdf")
