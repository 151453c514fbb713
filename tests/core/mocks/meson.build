mock_plugins = []
foreach name : ['broken', 'cuda', 'hip', 'levelzero', 'opencl']
  mock_plugins += shared_module(
    name,
    'mock_plugin.c',
    name_prefix: '',
    c_args: '-DMOCK_NAME="@0@"'.format(name),
    dependencies: plugin_common_dep,
  )
endforeach

# Their suffixes keep these two from being found with the others.
mock_plugins += shared_module(
  'needy',
  'needy.c',
  name_prefix: '',
  name_suffix: 'plugin',
  c_args: '-DIS_PLUGIN',
  include_directories: project_includes,
  link_with: shared_library(
    'needed',
    'needy.c',
    name_suffix: 'library',
    include_directories: project_includes,
    link_args: '-Wl,-soname,libabsent.so.1',
  ),
)
