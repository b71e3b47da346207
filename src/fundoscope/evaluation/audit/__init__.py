"""Checks of a cohort before training: copies, leaks, labels, balance and shortcuts."""
