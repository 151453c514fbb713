# Both are built only on request, as in `ninja -C build tools/kernel_bench/against-cuda`.
kernel_bench = static_library(
  'kernel_bench',
  'main.c',
  dependencies: anygpu_dep,
  build_by_default: false,
)

kernel_bench_openmp_dep = dependency('openmp', required: false)
if kernel_bench_openmp_dep.found()
  kernel_bench_on_cpu = executable(
    'against-openmp',
    'openmp.c',
    c_args: ['-O3', '-ffp-contract=fast', cc.get_supported_arguments('-march=native')],
    link_whole: kernel_bench,
    dependencies: [anygpu_dep, kernel_bench_openmp_dep],
    build_by_default: false,
  )
endif

nvcc = find_program('nvcc', '/usr/local/cuda/bin/nvcc', required: false)
if nvcc.found()
  custom_target(
    'against-cuda',
    input: ['cuda.cu', kernel_bench, libanygpu],
    output: 'against-cuda',
    depend_files: 'rivals.h',
    command: [
      [nvcc, '-O3', '-arch=all-major', '-o', '@OUTPUT@', '@INPUT0@'],
      ['-Xlinker', '@INPUT1@,@INPUT2@,-rpath=$ORIGIN/../../core'],
    ],
  )
endif
