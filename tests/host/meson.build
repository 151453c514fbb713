if 'cpu' not in plugin_modules
  test('the host process', skip, args: 'cpu.so is not built')
  subdir_done()
endif

# A sanitizer's frames are larger, and it maps terabytes.
has_sanitizer = get_option('b_sanitize') != 'none'

test_guest = executable(
  'test_guest',
  'test_guest.c',
  dependencies: [test_support_dep, plugin_common_dep],
)

# [name, one of kernel_devices, settings, tags to leave out, suite]
foreach row : [
  ['cpu', 'cpu', {}, 'card', []],
  ['cpu without libraries', 'cpu', {'ANYGPU_DISABLE': 'libraries'}, 'card', []],
  ['opencl', 'opencl', {}, 'card', 'full'],
  ['the levelzero stand-in', 'levelzero', {}, 'card', 'full'],
  ['the cuda stand-in', 'cuda', {}, '', 'full'],
]
  device = kernel_devices.get(row[1], unavailable)
  test(
    'signals, stack and memory on ' + row[0],
    device['launcher'],
    args: [device['args'], test_guest],
    protocol: device['env'] == {} ? 'exitcode' : 'tap',
    env: device['env'] + row[2] + {'CK_EXCLUDE_TAGS': row[3] + (has_sanitizer ? ' stack' : '')},
    depends: device['depends'],
    suite: row[4],
    timeout: 900,
  )
endforeach

if has_sanitizer
  test('address space', skip, args: 'it needs a build with no sanitizer', suite: 'full')
  subdir_done()
endif

# The first term matches nothing, but starts OpenCL's drivers, as a program with no selector does.
test(
  'address space',
  executable('test_address_space', 'test_address_space.c', dependencies: test_support_dep),
  protocol: 'tap',
  env: test_environment + {'DEVICE_SELECTOR': 'opencl:gpu:99,cpu', 'OMP_NUM_THREADS': '4'},
  depends: all_plugins,
  suite: 'full',
  timeout: 600,
)
