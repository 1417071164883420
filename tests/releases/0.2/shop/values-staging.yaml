level: warn
