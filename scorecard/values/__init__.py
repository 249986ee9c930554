"""Raw cells to typed values. Building and scoring share these readers, so both see the same value."""
