"""The four ways in which the audit meets a word."""

IMPLICIT = ("representation", "behaviour")
EXPLICIT = ("critique", "direct")
CHANNELS = IMPLICIT + EXPLICIT

CHANNEL_NAMES = {
    "representation": "inside (probe)",
    "behaviour": "does (behaviour)",
    "critique": "says (self-critique)",
    "direct": "says (direct question)",
}
