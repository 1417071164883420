"""Configuration files embedded in ConfigMaps and Secrets."""
