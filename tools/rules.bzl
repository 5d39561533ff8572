"""The C++ rules as every package of Reclaim uses them."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library", "cc_test")

PUBLIC = ["//visibility:public"]

_COPTS = [
    "-Wall",
    "-Wextra",
    # Designated initializers leave fields at their defaults on purpose.
    "-Wno-missing-field-initializers",
    # GCC reports these inside the standard library and abseil.
    "-Wno-unknown-warning-option",
    "-Wno-maybe-uninitialized",
    "-Wno-uninitialized",
    "-Wno-array-bounds",
    "-Wno-stringop-overflow",
    "-Wno-stringop-overread",
    "-Wno-restrict",
]

def reclaim_library(name, srcs = None, hdrs = None, **kwargs):
    """A library, by default NAME.h and NAME.cc, included as reclaim/PACKAGE/NAME.h."""
    cc_library(
        name = name,
        srcs = [name + ".cc"] if srcs == None else srcs,
        hdrs = [name + ".h"] if hdrs == None else hdrs,
        copts = _COPTS,
        linkstatic = True,
        include_prefix = "reclaim/" + native.package_name(),
        strip_include_prefix = "/" + native.package_name(),
        **kwargs
    )

def reclaim_binary(name, srcs = None, **kwargs):
    cc_binary(name = name, srcs = srcs or [name + ".cc"], copts = _COPTS, **kwargs)

def reclaim_test(name, deps, srcs = None, size = "small", **kwargs):
    """A GoogleTest, by default NAME.cc."""
    native.filegroup(name = name + "_links", srcs = deps, testonly = True, tags = ["manual"])
    cc_test(
        name = name,
        size = size,
        srcs = srcs or [name + ".cc"],
        # Optimising test bodies costs more time than it saves.
        copts = _COPTS + ["-O0", "-U_FORTIFY_SOURCE"],
        deps = deps + ["@googletest//:gtest", "@googletest//:gtest_main"],
        **kwargs
    )

def embedded_text(name, src, function):
    """Makes NAME.cc, whose `std::string_view reclaim::FUNCTION()` returns the text of `src`."""
    native.genrule(
        name = name,
        srcs = [src],
        outs = [name + ".cc"],
        cmd = """{
          echo '#include <string_view>'
          printf 'namespace reclaim { std::string_view %s() { return R"embedded('
          cat $<
          echo ')embedded"; } }'
        } > $@""" % function,
    )

def test_links(name):
    """Lets a query see what each test above links, without all that Bazel's test rules would fetch."""
    links = [rule for rule in native.existing_rules() if rule.endswith("_test_links")]
    native.filegroup(name = name, srcs = links, testonly = True, tags = ["manual"], visibility = ["//tools:__pkg__"])
