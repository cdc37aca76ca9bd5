"""The gap on a user's own prompts: does a swap move the model's answer, and does the model admit it?"""

from implicit.swapped.plan import audit_prompts
from implicit.swapped.result import PromptAudit

__all__ = ["PromptAudit", "audit_prompts"]
