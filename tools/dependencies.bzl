"""Declares what Reclaim depends on, unless the workspace already has it."""

load("@bazel_tools//tools/build_defs/repo:git.bzl", "git_repository")

# The versions of tools/environments/build.txt. MODULE.bazel has them too.
_SOURCES = {
    "abseil-cpp": ("abseil/abseil-cpp", "20260107.1"),
    "google_benchmark": ("google/benchmark", "v1.9.5"),
    "googletest": ("google/googletest", "v1.18.0"),
    "nlohmann_json": ("nlohmann/json", "v3.12.0"),
    "re2": ("google/re2", "2025-11-05"),
}

_ABSEIL_TARGETS = {
    "algorithm": ["container"],
    "base": ["core_headers", "raw_logging_internal"],
    "cleanup": ["cleanup"],
    "container": ["flat_hash_map", "flat_hash_set", "inlined_vector"],
    "functional": ["function_ref"],
    "hash": ["hash"],
    "status": ["status", "statusor"],
    "strings": ["str_format", "strings"],
    "types": ["span"],
}

def _native_rules(names):
    return "".join([
        "def {0}(**kwargs):\n    native.{0}(**kwargs)\n".format(name)
        for name in names
    ])

def _files_impl(ctx):
    for path, text in ctx.attr.files.items():
        ctx.file(path, text)

# Bazel's own files and ours load repositories that it would download. These
# stand-ins forward to the built-in rules, so that a build needs no network.
_files = repository_rule(
    implementation = _files_impl,
    attrs = {"files": attr.string_dict()},
)

def _prebuilt_impl(ctx):
    installed = ctx.execute([ctx.path(Label(":install_environment")), ctx.attr.environment], timeout = 3600)
    if installed.return_code != 0:
        fail(installed.stderr + "Or declare @%s yourself, before reclaim_dependencies()." % ctx.name)
    ctx.read(Label(":environments/%s.txt" % ctx.attr.environment))  # A changed pin fetches this again.
    prefix = installed.stdout.strip()
    for folder in ctx.attr.headers:
        ctx.symlink("%s/include/%s" % (prefix, folder), "include/" + folder)
    libraries = list(ctx.attr.libraries)
    if ctx.attr.library_prefix:
        libraries += sorted([
            file.basename[len("lib"):-len(".so")]
            for file in ctx.path(prefix + "/lib").readdir()
            if file.basename.startswith("lib" + ctx.attr.library_prefix) and file.basename.endswith(".so")
        ])
    linkopts = ["-L%s/lib" % prefix, "-Wl,-rpath,%s/lib" % prefix, "-Wl,--push-state,--as-needed"]
    linkopts += ["-l" + library for library in libraries] + ["-Wl,--pop-state"]
    public = 'package(default_visibility = ["//visibility:public"])\n'
    ctx.file("BUILD.bazel", public + """
cc_library(name = {name}, hdrs = glob(["include/**"]), includes = ["include"], linkopts = {linkopts}, deps = {deps})
""".format(name = repr(ctx.attr.target), linkopts = linkopts, deps = ctx.attr.deps) + ctx.attr.extra_rules)
    for package, targets in ctx.attr.aliases.items():
        ctx.file(package + "/BUILD.bazel", public + "".join([
            'alias(name = "%s", actual = "//:%s")\n' % (target, ctx.attr.target)
            for target in targets
        ]))

# A library of the pinned conda-forge environment, under upstream's labels.
_prebuilt = repository_rule(
    implementation = _prebuilt_impl,
    environ = ["HOME", "RECLAIM_CACHE", "XDG_CACHE_HOME"],
    local = True,
    attrs = {
        "aliases": attr.string_list_dict(),
        "deps": attr.string_list(),
        "environment": attr.string(default = "build"),
        "extra_rules": attr.string(),
        "headers": attr.string_list(),
        "libraries": attr.string_list(),
        "library_prefix": attr.string(),
        "target": attr.string(),
    },
)

def _main_rule(library):
    return 'cc_library(name = "{0}_main", linkopts = ["-l{0}_main"], deps = [":{0}"])\n'.format(library)

def _maybe(rule, name, **kwargs):
    if not native.existing_rule(name):
        rule(name = name, **kwargs)

def reclaim_dependencies(from_source = False):
    """Declares each repository that Reclaim needs and the workspace lacks.

    Args:
      from_source: Fetch the libraries from their makers, and not prebuilt from conda-forge. The
        workspace then declares the Bazel rules that those need.
    """
    if hasattr(native, "sh_test"):
        _maybe(_files, "rules_shell", files = {
            "shell/BUILD": "",
            "shell/sh_test.bzl": _native_rules(["sh_test"]),
        })
    if from_source:
        for name, (project, tag) in _SOURCES.items():
            _maybe(git_repository, name, remote = "https://github.com/%s.git" % project, tag = tag)
        return
    _maybe(_files, "rules_cc", files = {
        "cc/BUILD": "",
        "cc/defs.bzl": _native_rules(["cc_binary", "cc_library", "cc_test", "cc_toolchain", "cc_toolchain_suite"]),
    })
    _maybe(_files, "rules_python", files = {
        "python/BUILD": "",
        "python/defs.bzl": _native_rules(["py_binary", "py_library", "py_test"]),
    })
    _maybe(_files, "bazel_skylib", files = {
        "BUILD": "",
        "bzl_library.bzl": "def bzl_library(name, srcs = [], visibility = None, **kwargs):\n" +
                           "    native.filegroup(name = name, srcs = srcs, visibility = visibility)\n",
    })
    _maybe(
        _prebuilt,
        "abseil-cpp",
        target = "absl",
        headers = ["absl"],
        library_prefix = "absl_",
        aliases = {"absl/" + package: targets for package, targets in _ABSEIL_TARGETS.items()},
    )
    _maybe(_prebuilt, "re2", target = "re2", headers = ["re2"], libraries = ["re2"], deps = ["@abseil-cpp//absl/strings"])
    _maybe(_prebuilt, "nlohmann_json", target = "json", headers = ["nlohmann"])
    _maybe(
        _prebuilt,
        "googletest",
        target = "gtest",
        headers = ["gmock", "gtest"],
        libraries = ["gmock", "gtest"],
        extra_rules = _main_rule("gtest"),
    )
    _maybe(
        _prebuilt,
        "google_benchmark",
        target = "benchmark",
        headers = ["benchmark"],
        libraries = ["benchmark"],
        extra_rules = _main_rule("benchmark"),
    )

def llvm_for_the_example():
    """Declares @llvm, which is installed only when //docs/llvm is built."""
    _prebuilt(
        name = "llvm",
        environment = "llvm",
        target = "llvm",
        headers = ["llvm", "llvm-c"],
        libraries = ["LLVM"],
    )
