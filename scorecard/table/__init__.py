"""A file or frame to a typed, screened and split loan book."""
