"""The audit: what a model holds inside, what it does, and what it admits."""

from implicit.gap.auditing import audit
from implicit.gap.result import Audit

__all__ = ["Audit", "audit"]
