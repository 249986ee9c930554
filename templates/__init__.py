"""Page, letter and settings templates, and their translations."""
