workspace(name = "reclaim")

load("//tools:dependencies.bzl", "reclaim_dependencies")

reclaim_dependencies()
