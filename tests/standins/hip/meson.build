# rocm_libraries[generation] maps each library's name to its arguments. The generations have
# libraries of the same names, so each is built in a folder of its own.
runtime_sources = files('runtime.c', 'code.c')
hiprtc_sources = files('hiprtc.c', 'rocm.c')

headerless = ['hipblas', 'hipsolver', 'hipfft']

rocm_libraries = {}
foreach generation, soversions : {
  '5': {'amdhip64': 5, 'amd_comgr': 2, 'hipblas': 0, 'hipsolver': 0, 'hipfft': 0},
  '6': {'amdhip64': 6, 'hiprtc': 6, 'amd_comgr': 2, 'hipblas': 2, 'hipsolver': 0, 'hipfft': 0},
  '7': {'amdhip64': 7, 'hiprtc': 7, 'amd_comgr': 3, 'hipblas': 3, 'hipsolver': 1, 'hipfft': 0},
}
  sources = {
    'amdhip64': runtime_sources + (generation == '7' ? [] : hiprtc_sources),
    'hiprtc': hiprtc_sources,
    'amd_comgr': files('comgr.c', 'rocm.c'),
    'hipblas': files('hipblas.c'),
    'hipsolver': files('hipsolver.c'),
    'hipfft': files('hipfft.c'),
  }
  libraries = {}
  foreach name, soversion : soversions
    libraries += {
      name: {
        'soversion': soversion,
        'sources': sources[name],
        'c_args': [
          '-DROCM=' + generation,
          '-DREAL_ROCM_FOLDER="@0@"'.format(fs.parent(real_hip)),
          name in headerless ? '-Wno-missing-prototypes' : [],
        ],
        'dependencies': [standin_engine_dep, dl_dep],
      },
    }
  endforeach
  rocm_libraries += {generation: libraries}

  # rocBLAS has kernels for these cards, and none for gfx1030.
  tensile = standins_folder / ('rocm' + generation) / 'rocblas' / 'library'
  run_command('mkdir', '-p', tensile, check: true)
  foreach card : ['gfx90a', 'gfx942', 'gfx950', 'gfx1100']
    run_command('touch', tensile / 'TensileLibrary_lazy_@0@.dat'.format(card), check: true)
  endforeach
endforeach
