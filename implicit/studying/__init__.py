"""What the studies share: their form, asking and parsing, judges, disclosure and the inside view."""
