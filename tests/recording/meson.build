if kernel_devices == {}
  test('recordings', skip, args: 'cpu.so is not built')
  subdir_done()
endif

recording_devices = kernel_devices
if 'rocm6' in standins
  recording_devices += {
    'rocm6': kernel_devices['rocm5'] + {
      'args': ['rocm6', 'gfx90a'],
      'depends': [standin_needs, standins['rocm6']],
    },
  }
endif

test_recording = executable('test_recording', 'test_recording.c', dependencies: test_support_dep)
foreach name, device : recording_devices
  has_graphs = name in ['cuda', 'rocm6', 'levelzero']
  test(
    'recordings on ' + name,
    device['launcher'],
    args: [device['args'], test_recording],
    protocol: device['env'] == {} ? 'exitcode' : 'tap',
    env: device['env'] + {'ANYGPU_TEST_GRAPHS': has_graphs ? 'yes' : 'no'},
    depends: device['depends'],
    suite: device['suite'],
    timeout: 600,
  )
endforeach
