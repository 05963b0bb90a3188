"""Cues: named, timed sequences that describe a window of a track. One file a descriptor."""
