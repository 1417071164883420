from tests.render.bench import bench  # noqa: F401
