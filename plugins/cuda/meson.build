cuda_sources = files('compilers.c', 'driver.c', 'nvrtc.c', 'toolkit.c')
cuda_args = ['-DVENDOR_CUDA']
if has_opencl_headers
  cuda_sources += opencl_api_sources + files('driver_compiler.c', 'driver_contexts.c')
  cuda_args += '-DHAVE_DRIVER_COMPILER'
else
  warning('cuda.so will need NVRTC or a pack: the compiler in the driver needs opencl-c-headers')
endif

plugins += {'cuda': {'sources': [cuda_sources, vendor_sources], 'c_args': cuda_args}}
