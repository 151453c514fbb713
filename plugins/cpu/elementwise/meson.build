cpu_sources += files('interpreter.c', 'machine.c', 'map.c', 'program.c', 'reduce.c', 'tiles.c')

# Nothing reads the floating-point flags, so a loop may compute both sides of a condition.
loop_args = cc.get_supported_arguments(
  '-fno-trapping-math',
  '--param=vect-epilogues-nomask=0',
  '-Wno-pass-failed',
)

# No -mfma: GCC 12 fuses complex products with it, even with contraction off.
instruction_sets = {'baseline': []}
if host_machine.cpu_family() == 'x86_64'
  instruction_sets += {'avx2': ['-mavx2']}
endif

foreach name, flags : instruction_sets
  cpu_libraries += static_library(
    'cpu_loops_' + name,
    'loops.c',
    c_args: [cpu_optimization, loop_args, flags, '-DLOOP_SET=loops_' + name],
    include_directories: project_includes,
    pic: true,
  )
endforeach
