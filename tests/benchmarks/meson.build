# The limits on size and memory, and the tool that measures speed. Nothing here is timed.
has_default_flags = (
  get_option('optimization') == '2'
  and get_option('b_sanitize') == 'none'
  and not get_option('b_coverage')
)
test('core size', find_program('core_size.sh'), args: [libanygpu, has_default_flags.to_string()])

test(
  'plan cache',
  executable(
    'test_plan_cache',
    ['test_plan_cache.c', '../../plugins/common/plan_cache.c', '../../plugins/common/host.c'],
    dependencies: test_support_dep,
  ),
  protocol: 'tap',
)

if 'cpu' not in plugin_names
  subdir_done()
endif

test_memory = executable('test_memory', 'test_memory.c', dependencies: test_support_dep)
foreach name, disabled : {'cpu': '', 'cpu without libraries': 'libraries'}
  test(
    'memory on ' + name,
    test_memory,
    protocol: 'tap',
    env: test_environment + {'ANYGPU_DISABLE': disabled},
    depends: all_plugins,
    timeout: 300,
  )
endforeach

# tools/peers.py builds these for itself. The target is for the linters.
static_library(
  'peers_native',
  files('../../tools/peers_lib/native/openmp.c', '../../tools/peers_lib/native/programs.c'),
  dependencies: [anygpu_dep, dependency('openmp', required: false)],
  build_by_default: false,
)

# Python cannot load a library that needs a sanitizer's runtime.
if get_option('b_sanitize') == 'none'
  test(
    'peers.py',
    find_program('python3'),
    args: ['-B', files('test_peers.py'), anygpu_command, faulty_command],
    env: test_environment,
    depends: all_plugins,
    timeout: 300,
  )
else
  test('peers.py', skip, args: 'needs a build with no sanitizer')
endif
