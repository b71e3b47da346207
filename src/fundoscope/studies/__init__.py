"""What to learn and how: the TOML files and their schema."""
