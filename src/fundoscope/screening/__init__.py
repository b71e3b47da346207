"""Photographs in, results out."""
