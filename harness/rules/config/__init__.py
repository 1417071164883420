"""Checks the configuration files that are embedded in ConfigMaps and Secrets."""
