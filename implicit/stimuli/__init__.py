"""Prompts and what varies in them."""
