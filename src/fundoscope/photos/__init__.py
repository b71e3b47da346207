"""From a file to an upright RGB photograph and its field of view."""
