if 'cpu' not in plugin_modules
  subdir_done()
endif

# Under the real plugins' names the mocks hide them, so these tests are the same on any machine.
subdir('mocks')
mocks_folder = meson.current_build_dir() / 'mocks'
mock_environment = test_environment + {'ANYGPU_PLUGIN_PATH': mocks_folder}

foreach name : ['arrays', 'dispatch', 'kernel_cache', 'loader', 'queues', 'selector']
  test(
    'core ' + name,
    executable(
      name,
      name + '.c',
      c_args: [
        '-DCORE_LIBRARY="@0@"'.format(libanygpu.full_path()),
        '-DMOCKS_FOLDER="@0@"'.format(mocks_folder),
      ],
      dependencies: test_support_dep,
    ),
    protocol: 'tap',
    env: mock_environment,
    depends: all_plugins + mock_plugins,
    timeout: 120,
  )
endforeach

if add_languages('cpp', required: false, native: false)
  test(
    'core from C++',
    executable(
      'from_cxx',
      'from_cxx.cpp',
      cpp_args: '-Wno-missing-field-initializers',
      override_options: 'cpp_std=c++20',
      dependencies: anygpu_dep,
    ),
    env: test_environment,
    depends: all_plugins,
  )
endif

test(
  'core layers',
  find_program('layers.py'),
  args: meson.project_build_root(),
  depends: libanygpu,
)
