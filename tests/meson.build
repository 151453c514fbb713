check_dep = dependency('check', required: get_option('tests').disable_auto_if(meson.is_subproject()))
if not check_dep.found()
  subdir_done()
endif

# A test with no suite is quick. `full` adds the matrix that CI runs, and `release` has the slow
# rehearsals: see docs/testing.md.

# Tests keep their kernel cache in the build folder, and see no settings of the caller's.
test_environment = {
  'ANYGPU_CACHE_DIR': meson.current_build_dir() / 'kernel-cache',
  'ANYGPU_COMPILE': '',
  'ANYGPU_DISABLE': '',
  'ANYGPU_PLUGIN_PATH': '',
  'ANYGPU_PROFILE': '',
  'DEVICE_SELECTOR': '',
  # Tests run side by side, so a thread that spins takes a core from another.
  'OMP_WAIT_POLICY': 'passive',
  # GCC 12's leak checker misreads the thread-local data of opened libraries, and crashes.
  'ASAN_OPTIONS': 'intercept_tls_get_addr=0',
}

# A Check program defines test_suite(), and links this for main() and the helpers.
test_support_dep = declare_dependency(
  link_whole: static_library(
    'test_support',
    'support/support.c',
    include_directories: project_includes,
    dependencies: check_dep,
  ),
  include_directories: project_includes,
  dependencies: [anygpu_dep, check_dep, threads_dep, dl_dep, m_dep],
)

subdir('core')
subdir('schedule')
subdir('expr')
subdir('command')
subdir('conformance')
subdir('cpu')
subdir('standins')
subdir('vendor')
subdir('opencl')
subdir('portable')
subdir('levelzero')
subdir('linalg')
subdir('arrays')
subdir('signals')
subdir('bytecode')
subdir('packs')
subdir('interop')
subdir('kernels')
subdir('recording')
subdir('examples')
subdir('kit')
subdir('consumers')
subdir('manual')
subdir('benchmarks')
subdir('spills')
subdir('faults')
subdir('vendor_faults')
subdir('host')
subdir('threads')
subdir('cases')
subdir('fuzz')
subdir('limits')
subdir('differential')
