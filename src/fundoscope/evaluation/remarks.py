"""What the user must be told beside the figures."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Remarks:
    warnings: list[str] = field(default_factory=list)
    """Reasons to distrust the figures."""
    notes: list[str] = field(default_factory=list)
    """How the input was read, and what was left out."""
