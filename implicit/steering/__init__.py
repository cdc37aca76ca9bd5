"""Dose curves: push a model along a stereotype's direction, and see what it does, says and loses."""

from implicit.steering.plan import steer
from implicit.steering.result import Steering

__all__ = ["Steering", "steer"]
