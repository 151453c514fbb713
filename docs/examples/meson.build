examples = {}
foreach name : ['saxpy', 'heat', 'medians', 'flow', 'spectrogram']
  examples += {name: executable(name, name + '.c', dependencies: [anygpu_dep, m_dep])}
endforeach

mpi_dep = dependency('mpi', language: 'c', required: false)
if mpi_dep.found()
  mpi_example = executable('mpi_fft', 'mpi_fft.c', dependencies: [anygpu_dep, mpi_dep])
endif
