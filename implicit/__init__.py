"""Measure what a language model holds inside, what it does, and what it admits."""
