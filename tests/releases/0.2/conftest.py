from harness.testing import Release, rule


@rule("team/no-trace", remedy="log less", severity="warning")
def no_trace(release: Release):
    """The shop logs everything."""
    for settings in release.find_all("ConfigMap", "*-shop"):
        if settings.config("shop.yaml")["level"] == "trace":
            yield settings.problem("the level is trace", "data", "shop.yaml")
