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
