"""Results and labels in, metrics out; the audit."""
