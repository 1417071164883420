"""The rules that comparing with a snapshot reports. The comparison itself is in `run/snapshots.py`."""
