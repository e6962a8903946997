"""Compiling by Numba's internals, which is quicker than `public.py` and gives the same results.

Numba would optimise each function that only compiled code calls, make machine code of it, and then
throw that away when it optimises the caller. Here each is only translated, and the kernel that
links them is optimised. That nearly halves the wait of a first run.
"""

import contextlib
import functools
import gc
import inspect
from typing import Any

import llvmlite.binding as llvm
import numba
from numba.core import codegen, compiler, compiler_machinery, typed_passes, types, untyped_passes
from numba.core.caching import NullCache
from numba.core.registry import cpu_target
from numba.core.runtime.nrt import rtsys
from numba.core.typing.templates import AbstractTemplate, infer_global

from cardtable.compiler.cache import Entry
from cardtable.compiler.calls import copy_of, parameter_types, rename_uniquely
from cardtable.compiler.events import announce_compiling
from cardtable.compiler.lowering import Lower, Translated, Typing
from cardtable.compiler.settings import config

# One marks where each variable dies, to release its memory. The other fuses sums of whole arrays.
_NEEDLESS = typed_passes.IRLegalization, typed_passes.NopythonRewrites


def register(function: Any, **options: Any) -> None:
    """Lets compiled code call `function`. `options` are those of `numba.njit`."""

    @functools.cache
    def translated(arguments: tuple[Any, ...]) -> Any:
        flags: Any = compiler.Flags()
        unwrapped = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        cpu_target.options.parse_as_flags(flags, unwrapped | options)
        flags.no_compile = True
        typing, target = cpu_target.typing_context, cpu_target.target_context
        copy = rename_uniquely(copy_of(function))
        result = compiler.compile_extra(
            typing, target, copy, arguments, None, flags, {}, pipeline_class=_Pipeline
        )
        signature = result.signature.replace(pysig=inspect.signature(function))
        called = Translated(signature, result.fndesc, result.library)
        target.insert_user_function(called, result.fndesc, [result.library])
        return called

    class Call(AbstractTemplate):
        key = function
        metadata: dict[str, str] = {}  # noqa: RUF012

        def generic(self, args: Any, keywords: Any) -> Any:
            return translated(parameter_types(function, args, keywords)).signature

        def get_impl_key(self, signature: Any) -> Any:
            return translated(signature.args)

    infer_global(function, types.Function(Call))


def make_kernel(function: Any, **options: Any) -> Any:
    """`function`, compiled or read from the cache when it is first called with some types."""
    options |= {"no_cfunc_wrapper": True, "pipeline_class": _Pipeline}
    dispatcher: Any = numba.njit(**options)(copy_of(function))
    dispatcher._cache = _Cache(function, dispatcher.py_func)
    return dispatcher


class _Pipeline(compiler.Compiler):
    """Numba's passes, less those that serve only code which allocates."""

    def define_pipelines(self) -> Any:
        (manager,) = super().define_pipelines()  # type: ignore[no-untyped-call]
        has_closures = any(map(inspect.iscode, self.state.func_id.code.co_consts))
        needless = _NEEDLESS if has_closures else (*_NEEDLESS, untyped_passes.InlineClosureLikes)
        manager.passes = [
            (_Lowering if step is typed_passes.NativeLowering else step, name)
            for step, name in manager.passes
            if step not in needless
        ]
        manager.finalize()
        return [manager]

    def compile_extra(self, func: Any) -> Any:
        state = self.state
        kind: Any = _Translation if state.flags.no_compile else _Linked
        state.library = kind(state.targetctx.codegen(), func.__name__)
        state.library.enable_object_caching()
        state.args, state.typingctx = _Unprinted(state.args), Typing(state.typingctx)
        was_collecting = gc.isenabled()
        gc.disable()  # a translation makes a great many objects, and keeps most
        try:
            return super().compile_extra(func)  # type: ignore[no-untyped-call]
        finally:
            if was_collecting:
                gc.enable()


@compiler_machinery.register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(typed_passes.NativeLowering):
    _name = "cardtable_lowering"
    lowering_class = Lower


class _Unprinted(tuple[Any, ...]):
    """Before each pass Numba prints the types for its log, a record's with all its fields."""

    def __repr__(self) -> str:
        return "(...)"


class _Linked(codegen.JITCodeLibrary):
    """A kernel with all that it calls."""

    def add_linking_library(self, library: Any) -> None:
        """Callers go before those they call, since the linker drops what nobody yet needs."""
        library._ensure_finalized()
        called = library._linking_libraries if isinstance(library, _Translation) else ()
        added = dict.fromkeys([library, *called])
        kept = [earlier for earlier in self._linking_libraries if earlier not in added]
        self._linking_libraries = [*kept, *added]

    def _optimize_functions(self, module: Any) -> None:
        """As Numba does, but it would set up the passes for each mere declaration too."""
        own: Any = self.codegen
        module.data_layout = own._data_layout
        for function in module.functions:
            if not function.is_declaration:
                passes, builder = own._function_pass_manager()
                passes.run(function, builder)

    def _optimize_final_module(self) -> None:
        """What only this kernel calls may be fitted to it. Loops are short, so none is unrolled."""
        for function in self._final_module.functions:
            if function.linkage == llvm.Linkage.linkonce_odr:
                function.linkage = llvm.Linkage.internal
        tuning = llvm.create_pipeline_tuning_options(int(config.OPT))
        tuning.loop_vectorization = tuning.slp_vectorization = bool(config.LOOP_VECTORIZE)
        tuning.loop_unrolling = tuning.loop_interleaving = False
        own: Any = self.codegen
        builder = llvm.create_pass_builder(own._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _Translation(_Linked):
    """A function that only compiled code calls. The kernel links it, and all that it calls."""

    may_raise = True  # until `Lower` has seen that it cannot

    def finalize(self) -> None:
        self._finalized = True


class _Cache(NullCache):
    """A dispatcher asks it to load and, if that fails, to save, all under the compiler's lock."""

    def __init__(self, function: Any, copy: Any) -> None:
        self._function, self._copy = function, copy

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        # Numba would first import its whole compiler, and SciPy, which cached code has no use for.
        rtsys.initialize(target_context)
        self._entry = Entry(self._function, sig)
        if (parts := self._entry.load()) is not None:
            with contextlib.suppress(Exception):
                result = compiler.CompileResult._rebuild(target_context, *parts)
                if result.signature.args == sig:
                    return result
        announce_compiling(self._function)
        rename_uniquely(self._copy)
        return None

    def save_overload(self, sig: Any, cres: Any) -> None:
        if not cres.library.has_dynamic_globals:  # addresses, which hold in this process only
            self._entry.save(cres._reduce())
