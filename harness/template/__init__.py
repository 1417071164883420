"""Go templates as Helm reads them: syntax, and which values they use."""
