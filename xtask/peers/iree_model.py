"""Compiles a model with IREE for this processor and runs it once. Prints the seconds that each took.

The file has a `main` that calls the model and prints. IREE cannot print, so it gets the other function alone, and
arguments that are all ones.
"""

import importlib
import sys
import time
from pathlib import Path


def main() -> None:
    numpy, ir, tools, runtime = map(
        importlib.import_module, ["numpy", "iree.compiler.ir", "iree.compiler.tools", "iree.runtime"]
    )
    with ir.Context():
        module = ir.Module.parse(Path(sys.argv[1]).read_text())
        for op in list(module.body.operations):
            if op.operation.name == "func.func" and (op.is_external or op.sym_name.value == "main"):
                op.erase()
        models = [op for op in module.body.operations if op.operation.name == "func.func"]
        models = [op for op in models if "sym_visibility" not in op.attributes]
        if len(models) != 1:
            sys.exit(f"the file must have one public function besides main, not {len(models)}")
        name, text = models[0].sym_name.value, str(module)
        kinds = {"f": "float", "i": "int"}
        elements = [(ty.shape, str(ty.element_type)) for ty in models[0].type.inputs]
        arguments = [numpy.ones(shape, kinds[element[0]] + element[1:]) for shape, element in elements]

    start = time.perf_counter()
    binary = tools.compile_str(text, target_backends=["llvm-cpu"], extra_args=["--iree-llvmcpu-target-cpu=host"])
    compiled = time.perf_counter()
    runtime.load_vm_flatbuffer(binary, driver="local-task")[name](*arguments)
    print(compiled - start, time.perf_counter() - compiled)


if __name__ == "__main__":
    main()
