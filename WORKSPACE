workspace(name = "reclaim")

load("//tools:dependencies.bzl", "llvm_for_the_example", "reclaim_dependencies")

reclaim_dependencies()

llvm_for_the_example()
