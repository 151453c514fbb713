portable_sources += files(
  'bytecode_assemble.c',
  'bytecode_layout.c',
  'bytecode_modules.c',
  'bytecode_run.c',
  'form.c',
  'generate.c',
  'map.c',
  'parameters.c',
  'policy.c',
  'reduce.c',
)
kernel_files += files(
  '../kernels/elementwise/bytecode_calls.h',
  '../kernels/elementwise/bytecode_format.h',
  '../kernels/elementwise/bytecode_interpreter.h',
  '../kernels/elementwise/bytecode_operands.h',
  '../kernels/elementwise/bytecode_vectors.h',
  '../kernels/elementwise/elementwise_common.h',
  '../kernels/elementwise/elementwise_map.h',
  '../kernels/elementwise/elementwise_operands.h',
  '../kernels/elementwise/elementwise_reduce.h',
  '../kernels/elementwise/elementwise_tiled.h',
)
