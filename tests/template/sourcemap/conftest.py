from tests.helm.bench import bench  # noqa: F401
