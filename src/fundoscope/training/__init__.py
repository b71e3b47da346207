"""Probing and fine-tuning."""
