"""The one typed settings object, from flags, keywords or a TOML file."""
