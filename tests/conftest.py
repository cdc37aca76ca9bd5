from hypothesis.internal.conjecture import providers

# Hypothesis also draws constants from whichever modules are imported, so that even a seeded test would depend on
# which tests ran before it in the same process. It has no setting for this.
providers._get_local_constants = lambda: providers._local_constants
