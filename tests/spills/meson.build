# A sample of tools/spills.py's cases. docs/linalg.md lists the kernels that do spill.
spill_cases = {
  'cuda:sm_90': ['matmul-large-float64', 'inv-16-float32', 'fft-4096-complex64', 'fused-stencil-float32'],
  'hip:gfx90a': ['matmul-large-float64', 'lu-2048-float64', 'inv-16-float32', 'matmul-4-complex128'],
  'hip:gfx942': ['matmul-large-float32', 'inv-32-float64'],
  'hip:gfx1030': ['matmul-large-float32', 'fft-1024-complex64', 'fused-rows-float32'],
  'hip:gfx1100': ['matmul-large-float64', 'matmul-medium-float32', 'lu-2048-float32'],
  'levelzero:tgllp': ['scan-float32', 'select-float32', 'matmul-large-float32', 'eigh-3-complex64'],
  'levelzero:dg2': ['matmul-large-complex64', 'inv-16-float32', 'count-weights-float32'],
  'levelzero:pvc': ['matmul-large-float32', 'qr-1024-float32', 'fft-1024-complex64'],
}

foreach target, cases : spill_cases
  test(
    'no spills on ' + target.replace(':', ' '),
    find_program('python3'),
    args: ['-B', files('test_spills.py'), anygpu_command, target, cases],
    env: test_environment + {'PYTHONPATH': meson.project_source_root() / 'tools'},
    depends: all_plugins,
    suite: target in ['hip:gfx1030', 'levelzero:tgllp', 'levelzero:pvc'] ? 'release' : 'full',
    timeout: 300,
  )
endforeach

foreach target : ['hip:gfx90a', 'hip:gfx942', 'hip:gfx1100', 'hip:gfx1201', 'levelzero:dg2', 'levelzero:pvc']
  test(
    'matrix instructions on ' + target.replace(':', ' '),
    find_program('python3'),
    args: ['-B', files('test_instructions.py'), anygpu_command, target],
    env: test_environment + {'PYTHONPATH': meson.project_source_root() / 'tools'},
    depends: all_plugins,
    suite: target in ['hip:gfx90a', 'hip:gfx1100', 'levelzero:dg2'] ? 'full' : 'release',
    timeout: 300,
  )
endforeach
