"""helm-harness: check Helm charts as a real cluster would."""

__version__ = "0.2.0"
