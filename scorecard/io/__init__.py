"""Files and frames to cells and typed columns, a part at a time, and tables back to files."""
