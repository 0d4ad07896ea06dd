"""Optimises a kernel once, as one program with all of its subroutines.

Numba would optimise every subroutine, with all that it calls, and make machine code of it that
nothing runs. It would also leave them callable from outside, which keeps each of their many
arguments alive. Without this module, results are the same.
"""

import copy
from contextlib import suppress
from typing import Any

from llvmlite.binding import Linkage, ModulePassManager, PassBuilder, PipelineTuningOptions, Target
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler
from numba.core.llvm_bindings import create_pass_builder


class _Code(JITCodeLibrary):  # type: ignore[misc]
    def add_ir_module(self, module: Any) -> None:
        """Lanes are split into registers of 256 bits, since wider ones slow the CPU down."""
        with suppress(AttributeError, TypeError):
            for function in module.functions:
                set.add(function.attributes, '"min-legal-vector-width"="0"')
        super().add_ir_module(module)

    def _optimize_functions(self, module: Any) -> None:
        """Only shrinks it. Numba's code is mostly copies between variables."""
        with suppress(AttributeError, TypeError):
            module.data_layout, passes = self._codegen._data_layout, ModulePassManager()
            passes.add_sroa_pass()
            passes.add_simplify_cfg_pass()
            passes.add_instruction_combine_pass()
            passes.run(module, create_pass_builder(self._codegen._tm, opt=1))
            return
        super()._optimize_functions(module)


class _SubroutineCode(_Code):
    def __init__(self, codegen: Any, name: str) -> None:
        super().__init__(copy.copy(codegen), name)
        self._codegen.set_env = lambda name, environment: None

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def _without_gathers(codegen: Any) -> Any:
    """The CPU, as one whose loops over records are best left alone. Many gather very slowly."""
    features = codegen._tm_features
    if "+avx2" in features:
        features += ",+prefer-no-gather,+prefer-no-scatter"
    return Target.from_default_triple().create_target_machine(
        codegen._get_host_cpu_name(), features
    )


class _KernelCode(_Code):
    def _optimize_final_module(self) -> None:
        with suppress(AttributeError, TypeError):
            for function in self._final_module.functions:
                if function.linkage == Linkage.linkonce_odr:
                    function.linkage = Linkage.internal
            tuning = PipelineTuningOptions(speed_level=2)
            tuning.loop_vectorization = tuning.slp_vectorization = True
            # Most loops run over one text's words, which are too few to gain by it.
            tuning.loop_unrolling = tuning.loop_interleaving = False
            builder = PassBuilder(_without_gathers(self._codegen), tuning)
            builder.getModulePassManager().run(self._final_module, builder)
            return
        super()._optimize_final_module()


class KernelCompiler(Compiler):  # type: ignore[misc]
    code: type[_Code] = _KernelCode

    def compile_extra(self, function: Any) -> Any:
        with suppress(AttributeError, TypeError):
            code = self.code(self.state.targetctx.codegen(), function.__qualname__)
            code.enable_object_caching()
            self.state.library = code
        return super().compile_extra(function)


class SubroutineCompiler(KernelCompiler):
    code = _SubroutineCode
