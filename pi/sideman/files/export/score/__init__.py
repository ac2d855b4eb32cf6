"""A played line, written down as MusicXML."""
