"""Rules that make ordinary C++ targets of .rir and Bril programs. See docs/builds.md."""

load("@rules_cc//cc:defs.bzl", "cc_binary", "cc_library")

def _emit_c(ctx):
    # Bazel compiles each file in a folder of this name by an action of its own.
    folder = ctx.actions.declare_directory(ctx.attr.name + ".c")
    arguments = ctx.actions.args()
    arguments.add_all(["build", ctx.file.src, "--emit=c-files", "--jobs=1", "-o", folder.path])
    if ctx.outputs.header:
        arguments.add("--header", ctx.outputs.header)
    arguments.add_all(ctx.attr.flags)
    ctx.actions.run(
        executable = ctx.executable._driver,
        arguments = [arguments],
        inputs = [ctx.file.src] + ctx.files.imports,
        outputs = [folder] + ([ctx.outputs.header] if ctx.outputs.header else []),
        mnemonic = "Reclaim",
        progress_message = "Translating %{input} to C",
    )
    return [DefaultInfo(files = depset([folder]))]

_emitted_c = rule(
    implementation = _emit_c,
    attrs = {
        "flags": attr.string_list(),
        "header": attr.output(),
        "imports": attr.label_list(allow_files = True),
        "src": attr.label(allow_single_file = [".rir", ".bril", ".json"], mandatory = True),
        "_driver": attr.label(default = Label("//rules:driver"), cfg = "exec", executable = True, allow_files = True),
    },
)

def _reclaim_target(cc_rule, name, src, flags, imports, header, kwargs):
    _emitted_c(
        name = name + "_emitted",
        src = src,
        flags = flags,
        header = header,
        imports = imports,
        **{key: kwargs[key] for key in ["tags", "testonly", "target_compatible_with"] if key in kwargs}
    )
    threads = ["-fopenmp"] if "--parallel" in flags else []
    copts = ["-O0", "-U_FORTIFY_SOURCE"] if "-O0" in flags else ["-O2"]
    for flag, option in [("-g", "-g"), ("--native", "-march=native")]:
        if flag in flags:
            copts.append(option)
    kwargs["srcs"] = [name + "_emitted"] + kwargs.get("srcs", [])
    kwargs["copts"] = copts + threads + kwargs.get("copts", [])
    kwargs["linkopts"] = kwargs.get("linkopts", []) + ["-lm", "-pthread"] + threads
    cc_rule(name = name, **kwargs)

def reclaim_binary(name, src, flags = [], imports = [], **kwargs):
    """A `cc_binary` of the program `src`, as `reclaim build` makes it with `flags`.

    `imports` are the other files that the program names. All else goes to `cc_binary`.
    """
    _reclaim_target(cc_binary, name, src, flags, imports, None, kwargs)

def reclaim_library(name, src, flags = [], imports = [], **kwargs):
    """A `cc_library` of the module `src`, with its exports declared in NAME.h.

    The arguments are those of `reclaim_binary`.
    """
    kwargs["hdrs"] = [name + ".h"] + kwargs.get("hdrs", [])
    _reclaim_target(cc_library, name, src, flags, imports, name + ".h", kwargs)
