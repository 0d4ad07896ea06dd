"""Where Numba's compiler is changed, for this package's functions alone."""

from collections.abc import Callable, Iterator
from typing import Any

from numba import types
from numba.core import codegen, compiler, compiler_machinery, ir, typed_passes


@compiler_machinery.register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(compiler_machinery.FunctionPass):  # type: ignore[misc]
    """Spares each access to an array the test for a negative index: a fifth of scoring's time."""

    _name = "latalign_unsigned_indices"

    def __init__(self) -> None:
        # The base class declares it abstract.
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        for node, signature in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if indexes and isinstance(signature.args[0], types.Array):
                array, index, *value = signature.args
                del state.calltypes[node]
                state.calltypes[node] = signature.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple):
        return types.Tuple([_unsigned(each) for each in index])
    return types.uintp if isinstance(index, types.Integer) else index


class _KernelLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Its subroutines are private, so that LLVM may drop the many arguments that they ignore."""

    def finalize(self) -> None:
        needed = [each for library in self._linking_libraries for each in _with_callees(library)]
        # Linking takes only what is already called, so each must come after all its callers.
        self._linking_libraries: list[Any] = list(dict.fromkeys(needed[::-1]))[::-1]
        super().finalize()

    def _optimize_final_module(self) -> None:
        for function in self._final_module.functions:
            if function.linkage.name == "linkonce_odr":
                function.linkage = "internal"
        # Numba would first run a round of passes that serves only to prune reference counting.
        made = self._codegen._module_pass_manager()
        passes, *builder = made if isinstance(made, tuple) else (made,)
        passes.run(self._final_module, *builder)


class _SubroutineLibrary(codegen.JITCodeLibrary):  # type: ignore[misc]
    """Left for its kernel to link, optimise and turn into machine code.

    Numba would do so at each level of calls, every time with all that the level calls.
    """

    callees: tuple["_SubroutineLibrary", ...] = ()

    def add_linking_library(self, library: Any) -> None:
        if not isinstance(library, _SubroutineLibrary):
            super().add_linking_library(library)
        elif library not in self.callees:
            self.callees += (library,)

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True
        self._shared_module = self._get_module_for_linking().clone()
        for function in self._final_module.functions:
            if not function.is_declaration:
                function.linkage = "available_externally"
        super()._finalize_final_module()


def _with_callees(library: Any) -> Iterator[Any]:
    yield library
    for callee in getattr(library, "callees", ()):
        yield from _with_callees(callee)


class KernelCompiler(compiler.Compiler):  # type: ignore[misc]
    library_class: type = _KernelLibrary

    def define_pipelines(self) -> list[Any]:
        pipeline = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_UnsignedIndices, typed_passes.NopythonRewrites)
        # Those rewrites are of array expressions, which allocate.
        pipeline.passes = [p for p in pipeline.passes if p[0] is not typed_passes.NopythonRewrites]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Callable[..., Any]) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__name__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class SubroutineCompiler(KernelCompiler):
    library_class = _SubroutineLibrary
