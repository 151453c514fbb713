# The real compilers leak, and fibers change stacks behind a sanitizer's back.
unsanitized = ['-fno-sanitize=all']

real_compiler = executable(
  'real_compiler',
  'real_compiler.c',
  c_args: unsanitized,
  link_args: unsanitized,
  dependencies: dl_dep,
)

standin_grid = static_library(
  'standin_grid',
  'grid.c',
  c_args: [unsanitized, '-O2'],
  pic: true,
)

standin_engine = shared_library(
  'standin_engine',
  'blas.c',
  'copies.c',
  'elements.c',
  'engine.c',
  'fft.c',
  'host_build.c',
  'memory.c',
  'modules.c',
  'programs.c',
  'solver.c',
  'solver_maths.c',
  'store.c',
  'streams.c',
  c_args: [
    '-fvisibility=default',
    '-DHOST_COMPILER="@0@"'.format(host_cxx.full_path()),
    '-DPRELUDE_FILE="@0@"'.format(meson.current_source_dir() / 'prelude.hpp'),
    '-DKERNEL_ABI_FILE="@0@"'.format(meson.current_source_dir() / 'kernel_abi.h'),
    '-DMATRIX_UNITS_FILE="@0@"'.format(meson.current_source_dir() / 'matrix_units.hpp'),
    '-DREAL_COMPILER_PROGRAM="@0@"'.format(real_compiler.full_path()),
    '-DDEFAULT_STORE="@0@"'.format(standins_folder / 'store'),
  ],
  link_with: standin_grid,
  link_args: '-Wl,-Bsymbolic',
  dependencies: [standin_fftw_dep, threads_dep, dl_dep, m_dep],
)

standin_engine_dep = declare_dependency(
  link_with: standin_engine,
  include_directories: project_includes,
  compile_args: '-fvisibility=default',
)
