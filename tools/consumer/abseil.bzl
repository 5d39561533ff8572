"""An installed abseil, under upstream's labels."""

_TARGETS = {
    "container": ["flat_hash_map", "flat_hash_set", "inlined_vector"],
    "functional": ["function_ref"],
    "hash": ["hash"],
    "status": ["status", "statusor"],
    "strings": ["str_format", "strings"],
    "types": ["span"],
}

def _own_abseil_impl(ctx):
    lib = ctx.attr.prefix + "/lib"
    ctx.symlink(ctx.attr.prefix + "/include/absl", "include/absl")
    libraries = sorted([str(file) for file in ctx.path(lib).readdir() if file.basename.startswith("libabsl_") and file.basename.endswith(".so")])
    ctx.file("BUILD.bazel", """
cc_library(
    name = "installed",
    hdrs = glob(["include/**"]),
    includes = ["include"],
    defines = ["CONSUMERS_OWN_ABSEIL"],
    linkopts = %r,
    visibility = ["//absl:__subpackages__"],
)
""" % (["-L" + lib, "-Wl,-rpath," + lib, "-Wl,--push-state,--as-needed"] + libraries + ["-Wl,--pop-state"]))
    for package, targets in _TARGETS.items():
        ctx.file("absl/%s/BUILD.bazel" % package, "".join([
            'cc_library(name = "%s", deps = ["//:installed"], visibility = ["//visibility:public"])\n' % target
            for target in targets
        ]))

own_abseil = repository_rule(
    implementation = _own_abseil_impl,
    attrs = {"prefix": attr.string()},
)
