"""Finds syntax faults in the languages that manifests embed, each with a library's parser."""
