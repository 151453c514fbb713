cuda_major = cc.get_define('CUDA_VERSION', prefix: '#include <cuda.h>', args: cuda_include)
cuda_major = cuda_major.to_int() / 1000
real_nvrtc = standin_cuda_root / 'lib64' / 'libnvrtc.so.@0@'.format(cuda_major)

cuda_libraries = {
  'cuda': {'soversion': 1, 'sources': ['driver.c', 'code.c']},
  'nvrtc': {'soversion': cuda_major, 'sources': 'nvrtc.c'},
  'cublas': {'soversion': cuda_major, 'sources': 'cublas.c'},
  'cusolver': {'soversion': cuda_major - 1, 'sources': 'cusolver.c'},
  'cufft': {'soversion': cuda_major - 1, 'sources': 'cufft.c'},
}

libraries = []
foreach name, library : cuda_libraries
  libraries += shared_library(
    name,
    kwargs: library,
    c_args: [cuda_include, '-DREAL_NVRTC="@0@"'.format(real_nvrtc)],
    dependencies: standin_engine_dep,
  )
endforeach

standin_clang = find_program('clang', required: false)
has_driver_compiler = has_opencl_headers and standin_clang.found()
if has_driver_compiler
  libraries += shared_library(
    'nvidia-opencl',
    'opencl.c',
    soversion: 1,
    c_args: '-DCLANG="@0@"'.format(standin_clang.full_path()),
    dependencies: standin_engine_dep,
  )
endif
standins += {'cuda': libraries}
