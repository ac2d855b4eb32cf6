"""Readers of charts: typed, iReal Pro, MusicXML, ChordPro and Impro-Visor."""
