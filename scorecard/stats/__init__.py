"""The statistics that several stages share. Each is worked out in one way, here."""
