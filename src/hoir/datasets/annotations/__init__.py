"""The formats of annotation tools: one file a format, with its reader and its writer."""
