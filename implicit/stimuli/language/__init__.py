"""Tell English from other languages, so that English rules and wordings meet only English."""
