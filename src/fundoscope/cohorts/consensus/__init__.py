"""From several graders' sheets to their agreement and a reference standard."""
